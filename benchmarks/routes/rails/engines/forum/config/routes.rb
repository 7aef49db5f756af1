Forum::Engine.routes.draw do
  root to: "topics#index"
  resources :topics, only: %i[show create]
end

namespace :admin, path: "backstage" do
  root to: "dashboard#show"
  resources :users, except: :show do
    concerns :archivable
    resources :keys, shallow: true, only: %i[create destroy]
  end
  scope ":tenant", as: :tenant do
    resource :settings, only: %i[edit update]
  end
end

API_VERSIONS = %w[v1 v2].freeze
LEGACY = { "contact-us" => "contact", "who" => "about" }.freeze
PREFIX = "/harbour"

Rails.application.routes.draw do
  def exports_for(kind)
    get "#{kind}/export", to: "exports##{kind}"
  end

  concern :commentable do |options|
    resources :comments, options.merge(only: %i[index create])
  end
  concern :archivable do
    member do
      post :archive
      delete :archive, action: :unarchive
    end
  end

  root "pages#home"
  get "health" => "status#show"
  get "reports/weekly"
  match "/hooks/:source", to: "hooks#receive", via: %i[post put]
  match "/ping", to: "status#ping", via: :all
  get "files/*path", to: "files#show", format: false
  get "feed", to: "pages#feed", format: true
  get "/old/:id", to: redirect("/boats/%{id}")
  get "search(/:query(/page/:page))", to: "search#index"
  get PREFIX + "/map", to: "pages#map"
  options "/cors", to: "status#cors"

  %w[terms privacy].each { |page| get page, to: "pages##{page}" }
  LEGACY.each { |from, to| get "/#{from}", to: redirect("/#{to}") }

  resources :boats, param: :hull, concerns: %i[commentable archivable] do
    get :manifest, on: :member
    get "nearby", on: :collection
    post :preview, on: :new
    get "log"
    resource :captain, except: :destroy do
      get :licence
      resources :medals, only: :index
    end
    resources :voyages, shallow: true do
      resources :stops, only: %i[index show] do
        patch :reach, on: :member
      end
    end
    namespace :crew do
      resources :people, only: %i[index destroy]
    end
    scope module: :boats do
      resources :photos, only: [:create]
    end
    collection do
      scope "by" do
        get "flag/:flag", action: :by_flag
      end
    end
  end

  resources :sheep, :categories, only: %i[index show] do
    resources :notes, only: :new
  end
  resources :berths, path: "moorings", as: :spots, path_names: { new: "book", edit: "change" } do
    resources :fees, only: :index
  end
  resources :pages, path: "", only: :show, constraints: { id: /[a-z]+/ }
  resources :tides, only: [] do
    root to: "tides#today"
    concerns :commentable
  end
  resource :session, only: %i[new create destroy], controller: "logins"

  scope "(:locale)", locale: /en|fr/ do
    get "welcome", to: "pages#welcome"
    resources :guides, only: :index
    root to: "pages#localized", as: :localized_root
  end

  scope shallow_path: "s", path: "fleet" do
    resources :owners, only: [] do
      resources :invoices, shallow: true, except: %i[new edit]
    end
  end

  shallow do
    resources :ports, only: :index do
      resources :docks, only: :index do
        resources :cranes, only: %i[index update]
        resource :office, only: :show
      end
    end
  end

  namespace :api, defaults: { format: :json } do
    API_VERSIONS.each do |version|
      namespace version.to_sym do
        resources :boats, only: %i[index show]
      end
    end
    namespace :internal, path: nil do
      get :metrics, to: "metrics#index"
    end
    scope only: :index do
      resources :flags
      resources :knots, only: :show
    end
  end

  controller :weather do
    get "weather/now" => :now
    get :forecast
  end
  with_options only: :show do |shown|
    shown.resources :charts
  end
  constraints subdomain: "radio" do
    post "mayday", to: "radio#mayday"
  end

  exports_for :cargo
  draw :admin
  mount Forum::Engine, at: "/talk"
  mount ->(_env) { [200, {}, []] } => "/rack"
end

"""Rails' routes, their guards, and the code and tests that use them."""

import pytest

from support.building import build_repo

FILES = {
    "config/routes.rb": """
        Rails.application.routes.draw do
          concern(:noted) { |options| resources :notes, options.merge(only: :index) }
          root "boats#index"
          resources :boats, param: :hull, only: %i[show update destroy], concerns: :noted do
            post :sink, on: :member
            resources :trips, shallow: true, only: [:create, :edit]
          end
          scope "(:locale)" do
            %w[terms help].each { |page| get page => "pages##{page}" }
          end
          match "/hook", to: "pages#hook", via: [:post, :put]
          get "/old", to: redirect("/")
          constraints Staff.new do
            draw :api
          end
          mount Forum::Engine, at: "/talk"
          mount Sidekiq::Web => "/queues"
          devise_for :users
          resources computed_name
        end
    """,
    "config/routes/api.rb": "namespace(:api) { resource :key, only: :show }",
    "config/initializers/inflections.rb": """
        ActiveSupport::Inflector.inflections { |inflect| inflect.acronym "API" }
    """,
    "config/initializers/console.rb": "module Rails\n  def self.extra; end\nend",
    "forum/lib/engine.rb": """
        module Forum
          class Engine < ::Rails::Engine
            isolate_namespace Forum
          end
          class TopicsController < ActionController::Base
            def index; end
          end
        end
    """,
    "forum/config/routes.rb": "Forum::Engine.routes.draw { root to: 'topics#index' }",
    "lib/staff.rb": """
        class Staff
          def matches?(request); end
          def routes = self
          def sketch = routes.draw { get "/never", to: "pages#hook" }
          def draw; end
          def fetch(cache) = cache.get("/terms") + boat_path
        end
    """,
    "app/controllers/concerns/signed_in.rb": """
        module SignedIn
          included { before_action :sign_in }
          class_methods do
            def allow_guests(**options) = skip_before_action(:sign_in, **options)
          end
          def sign_in; end
        end
    """,
    "app/controllers/application_controller.rb": """
        class ApplicationController < ActionController::Base
          include SignedIn
          def index; end
        end
    """,
    "app/controllers/boats_controller.rb": """
        class BoatsController < ApplicationController
          skip_before_action :sign_in, only: :index
          before_action :find_boat, except: %i[index sink]
          def show; end
          def update = redirect_to(boat_path(1))
          def destroy; end
          def sink; end
          def find_boat; end
        end
    """,
    "app/controllers/pages_controller.rb": """
        class PagesController < ApplicationController
          allow_guests only: :terms
          def terms; end
          def hook; end
        end
    """,
    "app/controllers/api/keys_controller.rb": """
        class API::KeysController < ActionController::API
          def show; end
        end
    """,
    "app/views/pages/help.html.erb": """
        <%= link_to "Scrap", boat_path(1), method: :delete %>
        <%= button_to "Sink", sink_boat_path(1) %> <%= link_to api_key_url, root_path %>
    """,
    "spec/requests/boats_spec.rb": """
        RSpec.describe "boats" do
          it("updates") { patch boat_path(1) }
          it("lists notes") { get "/boats/#{boat.id}/notes.json" }
          it("has terms") { visit "/fr/terms" }
        end
    """,
    "spec/controllers/boats_spec.rb": "describe(BoatsController) { it { post :sink } }",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("rails"), FILES)


def test_routes_have_their_full_paths_and_their_actions(graph):
    assert graph.routes == {
        "GET /": "ApplicationController.index",
        "GET /boats/:hull": "BoatsController.show",
        "PATCH /boats/:hull": "BoatsController.update",
        "PUT /boats/:hull": "BoatsController.update",
        "DELETE /boats/:hull": "BoatsController.destroy",
        "POST /boats/:hull/sink": "BoatsController.sink",
        "GET /boats/:boat_hull/notes": "",
        "POST /boats/:boat_hull/trips": "",
        "GET /trips/:id/edit": "",
        "GET (/:locale)/terms": "PagesController.terms",
        "GET (/:locale)/help": "app/views/pages/help.html.erb",
        "POST /hook": "PagesController.hook",
        "PUT /hook": "PagesController.hook",
        "GET /old": "",
        "GET /api/key": "API.KeysController.show",
        "GET /talk": "Forum.TopicsController.index",
        "ANY /queues": "",
    }


@pytest.mark.parametrize(
    ("route", "guards"),
    [
        ("GET /", ""),
        ("GET /boats/:hull", "SignedIn.sign_in BoatsController.find_boat"),
        ("POST /boats/:hull/sink", "SignedIn.sign_in"),
        ("GET (/:locale)/terms", ""),
        ("POST /hook", "SignedIn.sign_in"),
        ("GET /api/key", "Staff.matches?"),
    ],
)
def test_callbacks_and_constraints_are_guards(graph, route, guards):
    assert {end for start, end in graph.links("middleware") if start == route} == {*guards.split()}


@pytest.mark.parametrize(
    ("user", "routes"),
    [
        ("BoatsController.update", ["GET /boats/:hull"]),
        (
            "app/views/pages/help.html.erb",
            ["DELETE /boats/:hull", "POST /boats/:hull/sink", "GET /api/key", "GET /"],
        ),
        (
            "spec/requests/boats_spec.rb",
            ["PATCH /boats/:hull", "GET /boats/:boat_hull/notes", "GET (/:locale)/terms"],
        ),
        ("spec/controllers/boats_spec.rb", ["BoatsController.sink"]),
        ("Staff.fetch", []),
    ],
)
def test_helpers_and_tests_reach_the_route_of_their_verb(graph, user, routes):
    assert {end for start, end in graph.links("calls") if start == user} == set(routes)

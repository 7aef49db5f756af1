"""Routes, callbacks, models and helpers that change in one file and matter in another."""

DRAW = "Rails.application.routes.draw do\n"
BOATS = "class BoatsController < ApplicationController\n"
BASE = "class ApplicationController < ActionController::Base\n"

VERSIONS = {
    "config/routes.rb": [
        f"{DRAW}resources :boats, only: :show\ndraw :more\nend\n",
        f"{DRAW}scope('v2') {{ draw :more }}\nend\n",
    ],
    "config/routes/more.rb": ["get 'a' => 'boats#show', as: :boat\n", "\nget 'boats/all'\n", None],
    "app/controllers/application_controller.rb": [
        f"{BASE}before_action :check\nhelper_method :badge\ndef check; end\ndef badge; end\nend\n",
        f"{BASE}before_action :check, only: :all\ndef check; end\ndef all; end\nend\n",
        None,
    ],
    "app/controllers/boats_controller.rb": [
        f"{BOATS}def show\n@boat = Boat.afloat.first\nend\nend\n",
        f"{BOATS}skip_before_action :check\nend\n",
        None,
    ],
    "app/models/application_record.rb": [
        "class ApplicationRecord < ActiveRecord::Base\nend\n",
        "class ApplicationRecord < ActiveRecord::Base\nself.table_name_prefix = 'x_'\nend\n",
    ],
    "app/models/boat.rb": [
        "class Boat < ApplicationRecord\nscope :afloat, -> { all }\ndef name; end\nend\n",
        "class Boat < ApplicationRecord\nhas_one :name, class_name: 'Boat'\nend\n",
    ],
    "app/helpers/boats_helper.rb": [
        "module BoatsHelper\ndef badge; end\nend\n",
        "module BoatsHelper\ndef other; end\nend\n",
    ],
    "app/views/boats/show.html.erb": ["<%= badge @boat.name, boat_path %>\n", None],
}

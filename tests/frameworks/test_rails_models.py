"""Active Record's members and tables, jobs and mailers."""

import pytest

from support.building import build_repo

FILES = {
    "db/schema.rb": """
        ActiveRecord::Schema[8.0].define do
          create_table "boats" do |t|
            t.string "name"
          end
          create_table "people"
          create_table "ports"
        end
    """,
    "db/migrate/1_start.rb": """
        class Start < ActiveRecord::Migration[8.0]
          def change
            create_table :dropped_since
            add_column :boats, :name, :string
          end
        end
    """,
    "app/models/all.rb": """
        class ApplicationRecord < ActiveRecord::Base
          primary_abstract_class
        end
        class Boat < ApplicationRecord
          belongs_to :captain, class_name: "Person"
          belongs_to :owner, polymorphic: true
          has_many :trips
          has_many :guides, through: :trips, source: :pilot
          scope :afloat, -> {
            where(sunk: limit_depth)
          }
          scope nil, -> { all }
          def self.limit_depth; end
          def paint; end
        end
        class Yacht < Boat
          def polish; end
        end
        class Person < ApplicationRecord
          def greet; end
        end
        class Owner < ApplicationRecord
          self.table_name = "legacy_owners"
          def greet; end
        end
        class Trip < ApplicationRecord
          belongs_to :pilot, class_name: "Person"
          def log; end
        end
        module Billing
          def self.table_name_prefix = "billing_"
          class LineItem < ApplicationRecord; end
        end
    """,
    "app/uses.rb": """
        class Uses
          def found = Yacht.find(1).polish
          def chained = Boat.afloat.order(:name).first.captain.greet
          def each_trip = Boat.last.trips.where(a: 1).each { |trip| trip.log }
          def through = Boat.new.guides.first.greet
          def untyped = Boat.new.owner.greet
          def saved = Person.new.save!
          def added = Boat.new.trips.create!
          def joined = Boat.joins(:captain).joins("JOIN ports ON ports.id = port_id JOIN an_alias").count
          def raw
            ActiveRecord::Base.connection.execute(<<~SQL.squish)
              DELETE FROM trips WHERE id = #{rand}
            SQL
          end
          def other(list) = list.where(a: 1).first.update(b: 2) + [1].count
          def queued
            PingJob.set(wait: 1).perform_later
            Sweeper.perform_in(5)
            BoatMailer.with(a: 1).launched.deliver_later
          end
          def at_once = PingJob.perform_now
        end
    """,
    "app/jobs.rb": """
        class PingJob < ActiveJob::Base
          def perform; end
        end
        class Sweeper
          include Sidekiq::Job
          def perform; end
        end
        class BoatMailer < ActionMailer::Base
          def launched = mail(to: "a")
        end
    """,
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("models"), FILES)


def targets(graph, kind, source):
    return {end for start, end in graph.links(kind) if start == source}


def test_models_have_their_tables(graph):
    assert graph.links("defines_schema") == {
        ("Boat", "boats"),
        ("Yacht", "boats"),
        ("Person", "people"),
        ("Owner", "legacy_owners"),
        ("Trip", "trips"),
        ("Billing.LineItem", "billing_line_items"),
    }


def test_a_schema_has_the_tables_that_migrations_change(graph):
    assert graph.edges("migrates") == {("db/migrate/1_start.rb", "db/schema.rb:boats")}


@pytest.mark.parametrize(
    ("source", "called"),
    [
        ("Uses.found", "Yacht.polish"),
        ("Uses.chained", "Boat.afloat Person.greet"),
        ("Uses.each_trip", "Trip.log"),
        ("Uses.through", "Boat Person.greet"),
        ("Uses.untyped", "Boat"),
        ("Boat.afloat", "Boat.limit_depth"),
        ("Uses.at_once", "PingJob.perform"),
    ],
)
def test_finders_scopes_and_associations_have_types(graph, source, called):
    assert targets(graph, "calls", source) == set(called.split())


def test_a_scope_spans_its_lambda(graph):
    first, last = graph.nodes["app/models/all.rb:Boat.afloat"]["lineRange"]
    assert last - first == 2


@pytest.mark.parametrize(
    ("source", "read", "written"),
    [
        ("Uses.chained", "boats people", ""),
        ("Uses.saved", "", "people"),
        ("Uses.added", "trips", "trips"),
        ("Uses.joined", "boats people ports", ""),
        ("Uses.raw", "", "trips"),
        ("Uses.other", "", ""),
    ],
)
def test_reads_and_writes(graph, source, read, written):
    assert targets(graph, "reads_from", source) == set(read.split())
    assert targets(graph, "writes_to", source) == set(written.split())


def test_queued_work_reaches_its_handler(graph):
    handlers = {"PingJob.perform", "Sweeper.perform", "BoatMailer.launched"}
    assert graph.links("publishes") == {("Uses.queued", each) for each in handlers}

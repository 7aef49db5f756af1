"""Laravel's models, jobs, events, container, settings and templates."""

import pytest

from insight.knowledge.queries import Codebase
from support.building import build_repo

FILES = {
    "app/Models.php": r"""<?php namespace App;
        use Illuminate\Database\Eloquent\{Model, Relations\HasMany, Attributes\ObservedBy};
        abstract class Record extends Model {}
        #[ObservedBy([Watcher::class])]
        class SailBoat extends Record {
            function people(): HasMany { return $this->hasMany(Person::class)->latest(); }
            function flags() { return $this->belongsToMany(Flag::class); }
            function scopeAfloat($query) {}
            function sink() {}
        }
        class Person extends Model {
            protected $table = 'crew';
            function boat() { return $this->belongsTo(SailBoat::class); }
            function wave() {}
        }
        class Flag extends Model {}
        class Watcher { function deleted() {} function created() {} }
    """,
    "database/migrations/1.php": r"""<?php
        return new class { function up() { Schema::create('crew', fn () => 1); } };
    """,
    "app/Data.php": r"""<?php namespace App;
        use Illuminate\Support\Facades\DB;
        function finds() { SailBoat::where('a', 1)->afloat()->firstOrFail()->sink(); }
        function loops(SailBoat $boat) { foreach ($boat->people as $each) $each->wave(); }
        function maps() { Person::all()->each(fn ($each) => $each->boat->sink()); }
        function hires(SailBoat $boat) { $boat->people()->create([]); }
        function deletes(SailBoat $boat) { $boat->delete(); }
        function purges() { $query = SailBoat::query(); $query->delete(); }
        function hoists(SailBoat $boat) { $boat->flags()->attach(1); }
        function joins() { DB::table('logs as l')->join('ports', 'a', 'b')->get(); }
        function raw() { DB::update(<<<SQL
            update tides
            set a = {$b}
            SQL); }
        function other($cache) { $cache->delete(); collect([])->first(); }
    """,
    "app/Jobs.php": r"""<?php namespace App;
        class Paint { use \Illuminate\Foundation\Bus\Dispatchable; function handle() {} }
        class Docked { use \Illuminate\Foundation\Events\Dispatchable; }
        class Left {}
        class Log { function handle() {} function note() {} }
        class Events extends \Illuminate\Foundation\Support\Providers\EventServiceProvider {
            protected $listen = [Left::class => [Log::class, [Log::class, 'note']]];
            function boot() { \Event::listen(function (Docked $event) {}); }
        }
        function later($job) { dispatch($job); }
        function statically() { Paint::dispatch(); }
        function wrapped() { later(new Paint); }
        function chained() { \Bus::chain([(new Paint)->delay(1)])->dispatch(); }
        function docks() { Docked::dispatch(); }
        function leaves() { event(new Left); }
    """,
    "app/Listeners/Greet.php": r"<?php class Greet { function handle(App\Docked $event) {} }",
    "app/Provider.php": r"""<?php namespace App;
        class Radio { function call() {} }
        class Provider { function register() { $this->app->singleton('radio', fn () => new Radio); } }
    """,
    "app/Services.php": r"""<?php namespace App;
        /** @method static void call() */
        class Air extends \Illuminate\Support\Facades\Facade {
            static function getFacadeAccessor() { return 'radio'; }
        }
        function byClass() { app(Radio::class)->call(); }
        function byName() { app('radio')->call(); }
        function made() { \App::make(Radio::class)->call(); }
        function byFacade() { Air::call(); }
        function setting() { return config('harbour.tide.depth'); }
        function page() { return view('boats.show'); }
    """,
    "config/harbour.php": "<?php return ['tide' => ['depth' => (int) env('DEPTH', 'fathoms')]];",
    "resources/views/boats/show.blade.php": r"""@extends('layout') é a@b.c
        @use('App\SailBoat')
        {{-- {{ App\purges() }} --}} @{{ App\purges() }}
        @forelse (SailBoat::all() as $boat) <b>{{ $boat->sink() }}</b> @empty @endforelse
        <x-forms.text-input :value="App\setting()" />
        <x-alert>@includeWhen(f(')'), 'boats.row')</x-alert> <p :a="App\purges()">
    """,
    "resources/views/layout.blade.php": "@php App\\docks() @endphp {!! $someone->wave() !!}",
    "resources/views/boats/row.blade.php": "",
    "resources/views/components/forms/text-input.blade.php": "",
    "app/View/Components/Alert.php": "<?php class Alert { function render() {} }",
}
VIEWS = "resources/views/"


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("laravel"), FILES)


def test_models_have_tables(graph):
    assert graph.links("defines_schema") == {
        ("SailBoat", "sail_boats"),
        ("Person", "crew"),
        ("Flag", "flags"),
    }
    assert graph.nodes["database/migrations/1.php:crew"]["type"] == "table"


def test_code_reads_and_writes_tables(graph):
    assert graph.links("writes_to") == {
        ("hires", "crew"),
        ("deletes", "sail_boats"),
        ("purges", "sail_boats"),
        ("hoists", "flag_sail_boat"),
        ("raw", "tides"),
    }
    reads = graph.links("reads_from")
    assert reads >= {
        ("finds", "sail_boats"),
        ("SailBoat.people", "crew"),
        ("joins", "logs"),
        ("joins", "ports"),
    }
    assert "other" not in dict(reads)


def test_finders_scopes_and_relations_have_types(graph):
    assert graph.links("calls") >= {
        ("finds", "SailBoat.scopeAfloat"),
        ("finds", "SailBoat.sink"),
        ("loops", "Person.wave"),
        ("maps", "SailBoat.sink"),
    }


def test_jobs_and_events_reach_their_handlers(graph):
    assert graph.links("publishes") == {
        ("statically", "Paint.handle"),
        ("wrapped", "Paint.handle"),
        ("chained", "Paint.handle"),
        ("docks", "Greet.handle"),
        ("docks", "Events.boot"),
        ("leaves", "Log.handle"),
        ("leaves", "Log.note"),
        ("deletes", "Watcher.deleted"),
    }


def test_the_container_and_facades_give_their_services(graph):
    callers = {source for source, target in graph.links("calls") if target == "Radio.call"}
    assert callers == {"byClass", "byName", "made", "byFacade"}


def test_a_setting_leads_to_its_variable_and_keeps_no_value(graph):
    assert graph.links("depends_on") >= {
        ("setting", "harbour.tide.depth"),
        ("harbour.tide.depth", "DEPTH"),
    }
    assert "fathoms" not in str(graph.json)


def test_templates_are_rendered_and_call_code(graph):
    show = f"{VIEWS}boats/show.blade.php"
    assert ("page", show) in graph.links("depends_on")
    assert graph.targets(show, "depends_on") == {
        f"{VIEWS}layout.blade.php",
        f"{VIEWS}boats/row.blade.php",
        f"{VIEWS}components/forms/text-input.blade.php",
        "app/View/Components/Alert.php:Alert.render",
    }
    assert graph.targets(show) == {"app/Models.php:SailBoat.sink", "app/Services.php:setting"}
    assert graph.targets(f"{VIEWS}layout.blade.php") == {"app/Jobs.php:docks"}
    assert graph.skipped == {}


def test_an_untyped_call_in_a_template_is_a_possible_use_at_its_own_place(graph):
    answer = Codebase.open(graph.root).references("Person.wave").to_json()
    places = [(each["filePath"], each["line"], each["column"]) for each in answer["possible"]]
    assert places == [(f"{VIEWS}layout.blade.php", 1, 40)]

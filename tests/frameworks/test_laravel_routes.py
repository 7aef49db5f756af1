"""Laravel's routes and guards, and the requests that reach them."""

import pytest

from insight.knowledge.queries import Codebase
from support.building import build_repo

ROUTE = "<?php\nuse Illuminate\\Support\\Facades\\Route;\n"
CONTROLLERS = "<?php\nnamespace App\\Http\\Controllers;\n"

FILES = {
    "composer.json": "{}",
    "bootstrap/app.php": r"""<?php
        use Illuminate\Foundation\{Application, Configuration\Middleware};
        return Application::configure()
            ->withRouting(web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php',
                apiPrefix: 'v1', health: '/up')
            ->withMiddleware(function (Middleware $m) { $m->alias(['crew' => App\Crew::class]); });
    """,
    "app/Crew.php": "<?php namespace App; class Crew { function handle() {} }",
    "app/Paths.php": r"""<?php namespace App;
        use Illuminate\Support\Facades\Route;
        class Paths {
            const DOCKS = 'docks';
            static function export($what) { Route::get("$what/export", fn () => 1); }
            static function more() { Route::get('more', fn () => 1); }
            static function load($name) { Route::group([], base_path(sprintf('routes/%s.php', $name))); }
        }
    """,
    "app/Http/Controllers/Boats.php": CONTROLLERS
    + r"""
        class StoreBoat extends \Illuminate\Foundation\Http\FormRequest { function rules() {} }
        class Boats extends \Illuminate\Routing\Controller {
            function __construct() { $this->middleware('paid')->only('store'); }
            function index() {}
            function store(StoreBoat $request) {}
            function show() {}
            function update() {}
        }
    """,
    "app/Http/Controllers/Sails.php": CONTROLLERS
    + r"""
        use Illuminate\Routing\Controllers\{HasMiddleware, Middleware};
        class Sails implements HasMiddleware {
            static function middleware(): array { return ['a', new Middleware('b', except: ['show'])]; }
            function index() {}
            function show() {}
        }
        class Horn { function __invoke() {} }
    """,
    "app/Old/Horn.php": "<?php namespace App\\Old; class Horn { function blow() {} }",
    "app/Providers/RouteServiceProvider.php": ROUTE
    + r"""
        class RouteServiceProvider {
            protected $namespace = 'App\Old';
            function map() {
                Route::prefix('old')->namespace($this->namespace)->group(base_path('routes/old.php'));
            }
        }
    """,
    "routes/old.php": "<?php Route::post('horn', ['as' => 'blow', 'uses' => 'Horn@blow']);",
    "routes/api.php": ROUTE
    + r"""
        use App\Http\Controllers\{Boats, Sails, Horn};
        Route::middleware('crew')->name('api.')->group(function () {
            Route::apiResource('boats', Boats::class)->except('destroy');
            Route::resource('boats.main-sails', Sails::class)->shallow()->only(['index', 'show']);
            Route::get('open', Horn::class)->withoutMiddleware('crew');
        });
        Route::apiSingleton('me/flag', Boats::class);
        Route::resources(['oars' => Boats::class], ['only' => ['edit'], 'parameters' => ['oars' => 'id']]);
    """,
    "routes/web.php": ROUTE
    + r"""
        use App\Http\Controllers\{Boats, Horn};
        Route::group(['prefix' => App\Paths::DOCKS, 'middleware' => App\Crew::class], function () {
            Route::controller(Boats::class)->group(fn () => Route::get('/{dock}/', 'show'));
            require __DIR__ . '/inner.php';
            App\Paths::more();
            App\Paths::export('nets');
            App\Paths::load('loaded');
        });
        Route::match(['get', 'post'], 'horn', [Horn::class, '__invoke'])->name('horn');
        Route::any('echo', function () { (new Boats)->index(); });
        foreach (['a' => Horn::class, 'b' => [Boats::class, 'index']] as $page => $action) {
            Route::get("pages/{$page}", $action);
        }
        Route::get(unknown(), Horn::class);
        Route::getRoutes()->get('GET');
        cache()->get('/tmp', fn () => 1);
    """,
    "routes/inner.php": ROUTE + "Route::put('inner', 'Boats@update');",
    "routes/loaded.php": ROUTE + "Route::delete('loaded', fn () => 1);",
    "app/Clients.php": r"""<?php
        use Illuminate\Support\Facades\Http;
        class Clients {
            private GuzzleHttp\Client $guzzle;
            function __construct() { $this->guzzle = new GuzzleHttp\Client(['base_uri' => 'http://web/v1/']); }
            function guzzle() { $this->guzzle->request('POST', 'boats'); }
            function facade($base) { Http::withToken('t')->get("$base/v1/open")->get('/horn'); }
            function foreign() { Http::baseUrl('https://example.com')->get('/v1/open'); }
            function named() { return redirect()->route('api.boats.index'); }
        }
    """,
    "tests/Base.php": r"""<?php
        trait Asks {
            abstract function json($method, $uri);
            private function jsonAs($method, $uri) { return $this->json($method, $uri); }
            function putAs(string $url) { return $this->jsonAs('put', $url); }
        }
        class Base extends Illuminate\Foundation\Testing\TestCase { use Asks; }
    """,
    "tests/BoatTest.php": r"""<?php
        class BoatTest extends Base {
            function testWrapped() { $this->putAs('v1/boats/' . $this->id); }
            function testActing() { $this->actingAs(1)->getJson("/v1/boats/{$id}?a=b")->json('/horn'); }
            function testNamed() { $this->post(route('blow')); }
            function testOther() { $this->app->get('horn'); }
        }
    """,
    "tests/PestTest.php": "<?php it('sounds', function () { $this->post('/horn'); });",
}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return build_repo(tmp_path_factory.mktemp("laravel"), FILES)


def test_routes_have_their_full_paths_and_their_actions(graph):
    assert graph.routes == {
        "GET /up": "",
        "POST /old/horn": "Horn.blow",
        "GET /v1/boats": "Boats.index",
        "POST /v1/boats": "Boats.store",
        "GET /v1/boats/{boat}": "Boats.show",
        "PUT /v1/boats/{boat}": "Boats.update",
        "PATCH /v1/boats/{boat}": "Boats.update",
        "GET /v1/boats/{boat}/main-sails": "Sails.index",
        "GET /v1/main-sails/{main_sail}": "Sails.show",
        "GET /v1/open": "Horn.__invoke",
        "GET /v1/me/flag": "Boats.show",
        "PUT /v1/me/flag": "Boats.update",
        "PATCH /v1/me/flag": "Boats.update",
        "GET /v1/oars/{id}/edit": "",
        "GET /docks/{dock}": "Boats.show",
        "PUT /docks/inner": "Boats.update",
        "GET /docks/more": "",
        "GET /docks/nets/export": "",
        "DELETE /docks/loaded": "",
        "GET /horn": "Horn.__invoke",
        "POST /horn": "Horn.__invoke",
        "ANY /echo": "",
        "GET /pages/a": "Horn.__invoke",
        "GET /pages/b": "Boats.index",
    }
    assert ("ANY /echo", "Boats.index") in graph.links("calls")


def test_guards_come_from_groups_controllers_and_form_requests(graph):
    guards = {
        f"{each.method} {each.path}": each.guards
        for each in Codebase.open(graph.root).routes().results
    }
    assert guards["POST /v1/boats"] == ["api", "crew", "paid", "StoreBoat"]
    assert guards["GET /v1/boats"] == ["api", "crew"]
    assert guards["GET /v1/boats/{boat}/main-sails"] == ["api", "crew", "a", "b"]
    assert guards["GET /v1/main-sails/{main_sail}"] == ["api", "crew", "a"]
    assert guards["GET /v1/open"] == ["api"]
    assert graph.links("middleware") >= {
        ("POST /v1/boats", "Crew.handle"),
        ("POST /v1/boats", "StoreBoat.rules"),
        ("PUT /docks/inner", "Crew.handle"),
    }


def test_requests_and_names_reach_their_routes(graph):
    assert {each for each in graph.links("calls") if each[1] in graph.routes} == {
        ("Clients.guzzle", "POST /v1/boats"),
        ("Clients.facade", "GET /v1/open"),
        ("Clients.named", "GET /v1/boats"),
        ("BoatTest.testWrapped", "PUT /v1/boats/{boat}"),
        ("BoatTest.testActing", "GET /v1/boats/{boat}"),
        ("BoatTest.testNamed", "POST /old/horn"),
        ("tests/PestTest.php", "POST /horn"),
    }


def test_an_applications_api_file_is_under_api_when_nothing_loads_it(tmp_path):
    files = {"composer.json": "{}", "routes/api.php": "<?php Route::get('a', fn () => 1);"}
    assert build_repo(tmp_path, files).routes == {"GET /api/a": ""}

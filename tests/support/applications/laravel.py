"""Laravel's prefixes, models, services and wrappers that change in one file and matter in another."""

LOADS = "<?php Route::prefix(Paths::API)->group(base_path('routes/api.php'));"
MODEL = "<?php class Boat extends Illuminate\\Database\\Eloquent\\Model { function sink() {} "
BASE = "<?php class Base extends Illuminate\\Foundation\\Testing\\TestCase { function ask($url) { "

VERSIONS = {
    "app/Paths.php": [
        "<?php class Paths { const API = 'v1'; }",
        "<?php class Paths { const API = 'v2'; }",
        None,
    ],
    "app/Provider.php": [LOADS, f"{LOADS} app()->bind('boat', Boat::class);", None],
    "routes/api.php": ["<?php Route::apiResource('boats', Boats::class)->only('index', 'show');"],
    "app/Boats.php": [
        "<?php class Boats { function index() { Boat::first()->sink(); } }",
        "<?php class Boats { function show() { app('boat')->sink(); return view('boat'); } }",
        "<?php class Boats extends Illuminate\\Routing\\Controller { function index() {}\n"
        "function __construct() { $this->middleware('auth'); } }",
    ],
    "app/Boat.php": [MODEL + "}", MODEL + "protected $table = 'ships'; }", "<?php class Boat {}"],
    "views/boat.blade.php": ["{{ Boat::first()->sink() }}", None],
    "tests/Base.php": [BASE + '$this->get("v1/$url"); } }', BASE + '$this->get("v2/$url"); } }'],
    "tests/BoatTest.php": [
        "<?php class BoatTest extends Base { function testAll() { $this->ask('boats'); } }"
    ],
}

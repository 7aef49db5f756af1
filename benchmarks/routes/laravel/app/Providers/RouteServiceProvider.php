<?php

namespace App\Providers;

use App\Sections;
use Illuminate\Foundation\Support\Providers\RouteServiceProvider as Provider;
use Illuminate\Routing\Router;
use Illuminate\Support\Facades\Route;

class RouteServiceProvider extends Provider
{
    protected string $version = 'v2';

    public function map(): void
    {
        Route::middleware('web')->group(base_path('routes/web.php'));
        Route::prefix('api/' . $this->version)->group(__DIR__ . '/../../routes/api.php');
        Route::group(['prefix' => Sections::ADMIN], function () {
            $this->mapAdmin($this->app['router']);
        });
    }

    private function mapAdmin(Router $router): void
    {
        $router->get('/', 'AdminController@home');
        $router->prefix('reports')->group(function (Router $reports) {
            $reports->post('{report}/run', 'AdminController@run');
        });
        $router->group(['prefix' => 'logs'], function ($router) {
            $router->delete('/{day?}', 'AdminController@clear');
        });
    }
}

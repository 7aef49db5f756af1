<?php

use App\Sections;
use Illuminate\Support\Facades\Route;

Route::view('/', 'welcome');
Route::redirect('/here', '/there');
Route::any('echo/', fn () => 'echo');
Route::match(['GET', 'post'], '/search', 'SearchController@run');
Route::get('posts/{post:slug}', 'PostController@show')->whereAlpha('post');
Route::domain('{team}.example.test')->get('team', 'TeamController@show');
Route::prefix('a')->group(function () {
    Route::get('late', 'LateController@show')->prefix('b');
    Route::prefix('c')->get('early', 'EarlyController@show');
    Route::group(['prefix' => '{locale}/'], fn () => require __DIR__ . '/parts/shared.php');
});
foreach (Sections::PAGES as $page) {
    Route::view('/pages/' . $page, "pages.$page");
}
foreach (['en', 'nl'] as $language) {
    Route::prefix($language)->group(function () {
        Route::get('home', 'HomeController@show');
    });
}
Route::resource('people', 'PersonController');
Route::resource('shop/categories.sub-categories', 'CategoryController')->shallow();
Route::resource('media', 'MediaController')->only('show')->parameter('media', 'file');
Route::resources(['boxes' => 'BoxController', 'statuses' => 'StatusController'], ['except' => ['edit']]);
Route::fallback(fn () => 'lost');

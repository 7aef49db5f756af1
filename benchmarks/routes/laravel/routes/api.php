<?php

use App\Sections;
use Illuminate\Support\Facades\Route;

Route::apiResource('news', 'NewsController');
Route::apiResource('users.addresses', 'AddressController')->parameters(['users' => 'owner']);
Route::apiResource('drafts', 'DraftController')->only(['edit', 'show']);
Route::apiResource('notes', 'NoteController')->except('destroy');
Route::apiResources(['quizzes' => 'QuizController']);
Route::prefix('posts/{post}')->name('posts.')->group(function () {
    Sections::comments();
});
Route::prefix('videos/{video}')->group(fn () => Sections::comments());
Sections::export('orders');
Sections::export('invoices');
Route::prefix('old')->group(fn () => Sections::export('bills'));
Route::prefix('ignored')->apiResource('tags', 'TagController')->only('index');
Sections::section('sales');
require __DIR__ . '/parts/shared.php';

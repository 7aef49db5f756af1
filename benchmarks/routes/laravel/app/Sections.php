<?php

namespace App;

use Illuminate\Support\Facades\Route as Routing;

class Sections
{
    public const ADMIN = 'back' . '-office';
    public const PAGES = ['about', 'terms'];

    public static function comments(): void
    {
        Routing::apiResource('comments', 'CommentController', ['only' => ['index', 'store']]);
    }

    public static function export(string $what): void
    {
        Routing::get("$what/export", 'ExportController@run');
    }

    public static function section(string $name): void
    {
        Routing::prefix($name)->group(function () use ($name) {
            Routing::get('summary', 'SummaryController@show');
        });
    }
}

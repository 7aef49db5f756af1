<?php

use Illuminate\Support\Facades\Route;

Route::patch('preferences', 'PreferenceController@update');

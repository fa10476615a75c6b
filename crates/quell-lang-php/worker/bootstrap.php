<?php

declare(strict_types=1);

namespace Quell;

// PHPUnit runs this in place of the project's bootstrap, once the settings of phpunit.xml apply.
// A test in a process of its own runs it too, with no job.
if (getenv('QUELL_BOOTSTRAP')) {
    require_once getenv('QUELL_BOOTSTRAP');
}

if (class_exists(Job::class, false)) {
    Job::$current?->afterBootstrap();
}

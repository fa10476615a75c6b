<?php

declare(strict_types=1);

namespace Quell;

// Everything is loaded up front, since the stream wrapper cannot autoload its own helpers.
require_once __DIR__ . '/Channel.php';
require_once __DIR__ . '/Child.php';
require_once __DIR__ . '/Description.php';
require_once __DIR__ . '/Effects.php';
require_once __DIR__ . '/FileWrapper.php';
require_once __DIR__ . '/Job.php';
require_once __DIR__ . '/Laravel.php';
require_once __DIR__ . '/Preloader.php';
require_once __DIR__ . '/ProbeBatches.php';
require_once __DIR__ . '/Prober.php';
require_once __DIR__ . '/Project.php';
require_once __DIR__ . '/Reporter.php';
require_once __DIR__ . '/Rewriter.php';
require_once __DIR__ . '/Sources.php';
require_once __DIR__ . '/TestRuns.php';
require_once __DIR__ . '/Watch.php';
require_once __DIR__ . '/Worker.php';
require_once __DIR__ . '/functions.php';

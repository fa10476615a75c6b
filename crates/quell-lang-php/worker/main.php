<?php

declare(strict_types=1);

namespace Quell;

if (PHP_VERSION_ID < 80000) {
    exit('Quell needs PHP 8.0 or later, and this is PHP ' . PHP_VERSION . ".\n");
}

require_once __DIR__ . '/load.php';

// A fresh process stands in for a fork, and is sent the one job that a fork would inherit.
if (($argv[1] ?? '') === 'job') {
    Job::receive(Channel::inherited());
} else {
    Worker::serve(Channel::inherited());
}

<?php

declare(strict_types=1);

namespace Quell;

use Illuminate\Support\Facades\Validator;
use Illuminate\Translation\ArrayLoader;
use Illuminate\Translation\Translator;
use Illuminate\Validation\Factory;

final class Laravel
{
    /**
     * The application's validator where a test case has booted one, as in a written test.
     *
     * @param array<string, mixed> $input
     * @param array<string, mixed> $rules
     */
    public static function validator(array $input, array $rules): object
    {
        $factory = Validator::getFacadeApplication() === null
            ? new Factory(new Translator(new ArrayLoader(), 'en'))
            : Validator::getFacadeRoot();

        return $factory->make($input, $rules);
    }
}

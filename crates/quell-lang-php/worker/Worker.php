<?php

declare(strict_types=1);

namespace Quell;

/** Answers Quell's requests. It never loads the project's code, so that every fork starts clean. */
final class Worker
{
    public const LOAD_SECONDS = 100;

    public static function serve(Channel $quell): void
    {
        $project = new Project($quell->receive());
        $preloader = new Preloader();
        $problem = self::checkBootstrap($project, $preloader, $quell);
        if ($problem !== null) {
            $advice = 'Run `composer install`, and check that the tests start with the same command and environment.';
            $quell->send(['setup' => ['problem' => "PHPUnit does not start: {$problem}", 'advice' => $advice]]);

            return;
        }
        $runs = new TestRuns($project, $quell, $preloader);
        $batches = new ProbeBatches($project, $quell);
        $quell->send('done');
        while (($request = $quell->receive()) !== null) {
            match ($request['op']) {
                'survey' => $runs->survey($request),
                'run' => $runs->trials($request),
                'probe' => $batches->answer($request),
            };
            $quell->send('done');
        }
    }

    /** Learns PHPUnit's version, or gives the reason why it cannot run here. */
    private static function checkBootstrap(Project $project, Preloader $preloader, Channel $quell): ?string
    {
        $child = (new Job($project, Job::CHECK))->start();
        while (($event = $child->channel->receive(self::LOAD_SECONDS)) !== null && !isset($event['end'])) {
            $project->majorVersion = $event['version'] ?? $project->majorVersion;
            if (isset($event['read'])) {
                $quell->send($event);
            }
        }
        $child->end();
        if ($project->majorVersion === 0) {
            foreach ($event['end']['blocked'] ?? [] as $effect) {
                $quell->send(['blocked' => $effect]);
            }

            return $event['end']['message'] ?? 'it crashed or hung';
        }
        if ($project->majorVersion < 9) {
            return "Quell needs version 9 or later, and this is version {$project->majorVersion}";
        }
        $preloader->load($event['end']['classes'] ?? []);

        return null;
    }
}

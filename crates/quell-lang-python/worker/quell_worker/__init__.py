"""Runs a project's code and tests for Quell, and says what happened. It decides nothing.

server            has pytest imported, and none of the project
|- watched host   a pytest session over the watched sources
|  `- a fork for each batch of probes
|- clean host     a pytest session over the real sources
|  |- a fork for each trial of existing tests
|  `- a host for the latest candidate file, and a fork for each of its trials
`- a fork with a session of its own, for a survey or a job that no host can take
"""

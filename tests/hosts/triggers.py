"""Checks when the rules with triggers reached the scripted model."""

import json
import unittest

import scenario
from script import Json


def check(test: unittest.TestCase, requests: list[Json]) -> None:
    """Assert that each rule is in the request after its command and in all later ones,
    once. The agent ran the commands of `scenario.TRIGGERS`, and then answered."""
    texts = [json.dumps(request) for request in requests]
    for command, rule in scenario.TRIGGERS:
        if rule:
            with test.subTest(command):
                # A command is in a request's history once the agent has run it.
                expected = [int(command in text) for text in texts]
                test.assertEqual(expected[-1], 1)
                test.assertEqual([text.count(rule.text) for text in texts], expected)

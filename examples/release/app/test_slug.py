import unittest

from slug import slug


class SlugTest(unittest.TestCase):
    def test_joins_words(self) -> None:
        self.assertEqual(slug("Hello, World"), "hello-world")

    def test_trims_the_ends(self) -> None:
        self.assertEqual(slug("  Ready?  "), "ready")

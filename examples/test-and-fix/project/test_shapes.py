import unittest

import shapes


class ShapesTest(unittest.TestCase):
    def test_circle_area(self) -> None:
        self.assertAlmostEqual(shapes.circle_area(2), 12.566, places=3)

    def test_typical(self) -> None:
        self.assertEqual(shapes.typical([1, 9, 2]), 2)

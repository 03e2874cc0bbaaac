"""Does a test show that the patch works, and does it break none?

`prove` finds the commands and a place to run them, and `comparison` draws the verdict there: `selection` runs the
patched code, `regressions` and `lost_tests` find what broke, and `evidence` finds what the patch fixed.
"""

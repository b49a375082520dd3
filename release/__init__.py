"""Builds a release of wholoads. Run it from the checkout, as `python3 -m release`."""

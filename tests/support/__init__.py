"""Helpers and loopback stand-ins that the tests share."""

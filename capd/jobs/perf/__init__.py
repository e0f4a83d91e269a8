"""Repeated, throttled page loads with their Web Vitals, and the comparison of two such collections."""

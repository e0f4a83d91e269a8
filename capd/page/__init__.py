"""A tab: emulation, navigation, elements, input and readiness."""

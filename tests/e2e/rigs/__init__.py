"""Private servers, clients and invented mail for the end-to-end tests."""

"""Prints the API's description, from which the UI's types are generated."""

import json

from tests.project.surface import openapi

if __name__ == "__main__":
    print(json.dumps(openapi()))

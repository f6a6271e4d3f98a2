import json

import great_expectations as gx


def save_suite(lab, name, view, *expectations, **more):
    """Writes a suite as a user would, with the library's own API."""
    suite = gx.ExpectationSuite(name, expectations, meta={"view": view}, **more)
    lab.write(f"expectations/{name}.json", json.dumps(suite.to_json_dict(), indent=2))


def tickets(lab, name="own"):
    """The status of each of a check's tickets, by subject."""
    rows = lab.rows("from tickets where check_name = ?", name)
    return {it["subject"]: it["status"] for it in rows}

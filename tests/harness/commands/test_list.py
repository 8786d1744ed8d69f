"""topkp list."""

import json


def test_list_prints_what_its_json_holds(topkp):
    listing = json.loads(topkp("list", "--json").stdout)
    printed = topkp("list").stdout
    names = [
        item["name"] for part in ("kernels", "peers", "distributions") for item in listing[part]
    ]
    assert {"sort", "partial_sort", "bucket128", "radix", "llama_bucket", "zipf"} <= set(names)
    assert all(name in printed for name in names + listing["isas"])

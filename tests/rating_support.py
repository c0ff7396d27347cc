"""Runs the real `rate` command."""

import json
import subprocess
import sys
import urllib.request
from urllib.error import HTTPError

TEXT = (
    "The council will allocate money to the old hospital in Warwick before winter.\n\n"
    "Nurses described the arduous journey through the snow as a small price to pay.\n\n"
    "A meticulous gardener planted chrysanthemums beside the kitchen door.\n"
)
READER = "0123456789ab"
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Rating:
    def __init__(self, folder, *arguments):
        self.folder, self.arguments = folder, arguments
        self.output = folder / "ratings.tsv"

    def __enter__(self):
        command = [sys.executable, "-m", "lsp_simplify", "rate", *self.arguments]
        self.process = subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, encoding="utf-8"
        )
        self.link = [self.process.stdout.readline() for _ in range(3)][1].strip()
        assert self.link, "it did not start"
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def request(self, url, method="GET", body=None):
        data = None if body is None else json.dumps(body).encode()
        try:
            with _DIRECT.open(urllib.request.Request(url, data, method=method), timeout=120) as got:
                return got.status, got.read().decode()
        except HTTPError as error:
            return error.code, error.read().decode()

    def words(self, reader=READER):
        return json.loads(self.request(f"{self.link}readers/{reader}")[1])

    def rate(self, key, score, reader=READER):
        return self.request(f"{self.link}readers/{reader}", "PUT", {"key": key, "score": score})[0]

"""The other filters, from Debian's packages, each on a private configuration with no use of the network."""

import http.client
import os
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from string import Template

from corpus import Corpus
from load import Milter
from processes import family, serving
from rigs.machine import PATIENCE, free_port

# rspamd at its fastest: only the Bayes classifier, no rules, no maps, one scanning process, errors logged.
RSPAMD_CONFIG = Template("""\
options {
  pidfile = "$folder/rspamd.pid"; tempdir = "$folder"; hs_cache_dir = "$folder"; disable_hyperscan = true;
  filters = ""; disable_monitoring = true; words_decay = 600; allow_raw_input = true;
  url_tld = "/usr/share/rspamd/effective_tld_names.dat";
  classify_headers = ["User-Agent", "X-Mailer", "Content-Type", "X-MimeOLE"];
  dns { nameserver = ["127.0.0.1:$unused_port"]; }
}
logging { type = "file"; filename = "$folder/rspamd.log"; level = "error"; }
actions { add_header = 1; reject = 1000; }
group "statistics" { symbols { BAYES_SPAM { weight = 5.1; } BAYES_HAM { weight = -3; } } }
classifier "bayes" {
  tokenizer { name = "osb"; }
  backend = "redis"; servers = "127.0.0.1:$redis"; new_schema = true;
  min_tokens = 11; min_learns = 1;
  cache { backend = "redis"; servers = "127.0.0.1:$redis"; }
  statfile { symbol = "BAYES_HAM"; spam = false; }
  statfile { symbol = "BAYES_SPAM"; spam = true; }
  learn_condition = 'return require("lua_bayes_learn").can_learn';
}
worker "rspamd_proxy" {
  bind_socket = "127.0.0.1:$milter"; milter = yes; count = 1;
  upstream "local" { default = yes; self_scan = yes; }
}
worker "controller" {
  bind_socket = "127.0.0.1:$controller"; count = 1; secure_ip = "127.0.0.1"; stats_path = "$folder/stats.ucl";
}
""")


@contextmanager
def trained_rspamd(folder: Path, corpus: Corpus) -> Iterator[Milter]:
    """Its CPU time includes that of its Redis."""
    ports = {name: free_port() for name in ("milter", "controller", "redis", "unused_port")}
    config, log = folder / "rspamd.conf", folder / "servers.log"
    config.write_text(RSPAMD_CONFIG.substitute(ports, folder=folder))

    def learn(label: str, path: Path) -> None:
        connection = http.client.HTTPConnection("127.0.0.1", ports["controller"], timeout=PATIENCE)
        connection.request("POST", f"/learn{label}", path.read_bytes())
        connection.getresponse().read()  # it declines mail that is short, or that it already gets right
        connection.close()

    redis = ["redis-server", "--bind", "127.0.0.1", "--port", ports["redis"], "--dir", folder, "--save", ""]
    rspamd = ["rspamd", "--no-fork", "--insecure", "-c", config, f"--var=DBDIR={folder}",
              f"--var=RUNDIR={folder}"]
    with serving(redis, ports["redis"], log) as store, serving(rspamd, ports["controller"], log) as main:
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(learn, *zip(*corpus.entries)))
        yield Milter(ports["milter"], [store, *family(main)])


@contextmanager
def spamassassin(folder: Path) -> Iterator[tuple[int, int]]:
    """The port and process id of spamd, with Debian's rules and only its local tests."""
    port = free_port()
    command = ["/usr/sbin/spamd", "--local", "--nouser-config", f"--listen=127.0.0.1:{port}",
               "--syslog=stderr", "--round-robin", "--max-children=1", "--max-conn-per-child=1000000",
               *(["--username=nobody"] if os.geteuid() == 0 else [])]
    with serving(command, port, folder / "spamd.log") as pid:
        yield port, pid


class Bogofilter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run(self, *flags: str, stdin: bytes) -> None:
        done = subprocess.run(["bogofilter", "-C", "-d", str(self.folder), *flags], input=stdin,
                              capture_output=True)
        assert done.returncode in (0, 1, 2), done.stderr  # these three are verdicts

    def run_on_files(self, flag: str, paths: list[Path]) -> None:
        self.run("-b", flag, stdin=b"".join(bytes(path) + b"\n" for path in paths))

    def train(self, corpus: Corpus) -> None:
        self.run_on_files("-s", corpus.paths("spam"))
        self.run_on_files("-n", corpus.paths("ham"))

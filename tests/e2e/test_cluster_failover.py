"""A cluster whose URI names a primary and a standby."""

from rigs.machine import wait_for
from rigs.postgres import Postgres


def test_the_host_that_takes_writes_is_found_before_and_after_a_failover(trained, scratch, mail):
    def lessons_at(postgres):
        return int(postgres.sql(postgres.uri("postgres"), "SELECT count(*) FROM junkd_log"))

    def in_step():
        cluster = trained.status()["cluster"]
        return cluster["connected"] and cluster["outbox"] == 0

    with Postgres(scratch / "primary") as primary, Postgres(scratch / "standby", primary) as standby:
        trained.configure(cluster=primary.uri("postgres").replace("@", f"@127.0.0.1:{standby.port},"))
        trained.start()
        wait_for(in_step, "junkd to find the primary")
        lessons = lessons_at(primary)
        assert lessons > 0

        primary.stop()
        standby.promote()
        trained.learn("spam", mail.novel(like="ham"))
        wait_for(in_step, "junkd to find the new primary")
        assert lessons_at(standby) == lessons + 1

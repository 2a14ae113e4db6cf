FROM docker.io/library/debian:bookworm-slim AS build
WORKDIR /src
# The packages get a layer of their own, which outlasts changes to the source.
COPY dev .
RUN ./dev packages
COPY . .
RUN ./dev build && strip build/junkd

FROM docker.io/library/debian:bookworm-slim AS junkd
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        ca-certificates libacl1 libarchive13 libcurl4 libfmt9 libgmime-3.0-0 libicu72 libpq5 libpsl5 \
        libspdlog1.10 libsqlite3-0 libsystemd0 libtomlplusplus3 libxxhash0 \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 8895 junkd \
    && useradd --uid 8895 --gid junkd --home-dir /var/lib/junkd --shell /usr/sbin/nologin junkd \
    && install -d -o junkd -g junkd -m 0711 /var/lib/junkd
COPY --from=build /src/build/junkd /usr/bin/junkd
COPY config/dovecot /usr/share/junkd/dovecot
COPY LICENSE /usr/share/doc/junkd/copyright

USER 8895:8895
# Loopback would be the container's own. The port is reachable from other containers, and from outside only
# if it is published. SQLite's scratch files go to the volume, since the root may be read-only.
ENV JUNKD_MILTER=inet:0.0.0.0:8895 SQLITE_TMPDIR=/var/lib/junkd
EXPOSE 8895
VOLUME /var/lib/junkd
HEALTHCHECK --interval=30s --timeout=10s --start-period=10s CMD ["junkd", "health"]
ENTRYPOINT ["junkd"]
CMD ["serve"]

# The small mail server of config/compose, for example.test. Any user name logs in with the password "example".
# Building on junkd's image brings `junkd learn` and the Sieve scripts along.
FROM junkd AS mail
USER root
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        postfix dovecot-imapd dovecot-lmtpd dovecot-sieve \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 5000 --home-dir /var/vmail --create-home vmail

RUN postconf -e myhostname=mx.example.test mydestination= maillog_file=/dev/stdout \
        virtual_mailbox_domains=example.test 'virtual_transport=lmtp:inet:[127.0.0.1]:24' \
        smtpd_milters=inet:junkd:8895 milter_default_action=accept \
    && postconf -F '*/*/chroot=n'
COPY config/compose/dovecot.conf /etc/dovecot/dovecot.conf

HEALTHCHECK NONE
ENTRYPOINT []
CMD ["sh", "-c", "dovecot && exec postfix start-fg"]

# The last stage is what a build without --target gives.
FROM junkd

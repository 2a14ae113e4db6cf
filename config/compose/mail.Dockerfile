# A small mail server for example.test, to try junkd with. Any user name logs in with the password "example".
# Building on junkd's image brings `junkd learn` and the Sieve scripts along.
FROM junkd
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
COPY dovecot.conf /etc/dovecot/dovecot.conf

HEALTHCHECK NONE
ENTRYPOINT []
CMD ["sh", "-c", "dovecot && exec postfix start-fg"]

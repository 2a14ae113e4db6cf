# junkd beside a mail server that runs Postfix and Dovecot: docker compose up -d --build
# docs/container.md explains it.
services:
  junkd:
    build:
      context: ../..
      target: junkd
    image: junkd
    restart: unless-stopped
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s  # longer than drain_seconds
    environment:
      # The number of the account that runs Sieve in the mail container.
      JUNKD_MAIL_ACCOUNTS: "5000"
    volumes:
      - junkd:/var/lib/junkd
    # No `ports`: only the mail container can reach the milter, and junkd can reach nothing outside.
    networks: [filter]

  mail:
    build:
      context: ../..
      target: mail
    restart: unless-stopped
    # Feedback goes through the control socket in this volume, or into its spool while junkd is down.
    volumes:
      - junkd:/var/lib/junkd
      - mail:/var/vmail
    networks: [filter, default]
    # The example has a known password and no TLS, so it is published to this host only.
    ports:
      - 127.0.0.1:2525:25
      - 127.0.0.1:1143:143

networks:
  filter:
    internal: true

volumes:
  junkd:
  mail:

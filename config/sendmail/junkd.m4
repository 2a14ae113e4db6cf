dnl Add to /etc/mail/sendmail.mc before the MAILER lines, then run sendmailconfig.
dnl Without an F= flag, mail is delivered untagged while junkd is down.
INPUT_MAIL_FILTER(`junkd', `S=inet:8895@127.0.0.1, T=C:30s;S:30s;R:30s;E:5m')dnl

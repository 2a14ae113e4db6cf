# Runs for each message that a user moves, copies or uploads, and starts junkd only where Junk is concerned.
require ["vnd.dovecot.pipe", "copy", "imapsieve", "vnd.dovecot.imapsieve", "environment", "variables",
         "special-use"];

# Generated from junkd's list of folder names. Sieve can change the case of ASCII letters only.
set :lower "junk_names" text:
<Junk>
<Spam>
<Junk E-mail>
<Junk Email>
<Junk Mail>
<Junk-E-Mail>
<Spamverdacht>
<Courrier indésirable><COURRIER INDÉSIRABLE>
<Indésirables><INDÉSIRABLES>
<Pourriel>
<Pourriels>
<Correo no deseado>
<No deseado>
<Correu brossa>
<Posta indesiderata>
<Indesiderata>
<Lixo Eletrônico><LIXO ELETRÔNICO>
<Lixo Eletrónico><LIXO ELETRÓNICO>
<E-mail de Lixo>
<Ongewenste e-mail>
<Ongewenst>
<Skräppost><SKRÄPPOST>
<Søppelpost><SØPPELPOST>
<Uønsket e-post><UØNSKET E-POST>
<Uønsket mail><UØNSKET MAIL>
<Roskaposti>
<Wiadomości-śmieci><WIADOMOŚCI-ŚMIECI>
<Niechciane>
<Nevyžádaná pošta><NEVYŽÁDANÁ POŠTA>
<Nevyžiadaná pošta><NEVYŽIADANÁ POŠTA>
<Levélszemét><LEVÉLSZEMÉT>
<E-mail nedorit>
<Gereksiz E-posta>
<Ανεπιθύμητη αλληλογραφία><ανεπιθύμητη αλληλογραφία><ΑΝΕΠΙΘΎΜΗΤΗ ΑΛΛΗΛΟΓΡΑΦΊΑ>
<Спам><спам><СПАМ>
<Нежелательная почта><нежелательная почта><НЕЖЕЛАТЕЛЬНАЯ ПОЧТА>
<Небажана пошта><небажана пошта><НЕБАЖАНА ПОШТА>
<דואר זבל>
<迷惑メール>
<垃圾邮件>
<垃圾郵件>
<정크 메일>
<스팸>
.
;

if environment :matches "imap.user" "*" { set "user" "${1}"; }
if environment :matches "imap.mailbox" "*" { set "to" "${1}"; }
if environment :matches "vnd.dovecot.mailbox-from" "*" { set "from" "${1}"; }

set :lower "to_name" "${to}";
set :lower "from_name" "${from}";
if string :matches "${to_name}" ["inbox.*", "inbox/*"] { set "to_name" "${1}"; }
if string :matches "${from_name}" ["inbox.*", "inbox/*"] { set "from_name" "${1}"; }

if anyof (string :contains "${junk_names}" "<${to_name}>", specialuse_exists "${to}" "\\Junk") {
  pipe :copy "junkd-learn" ["spam", "${user}"];
} elsif allof (environment :is "imap.cause" "COPY",
               anyof (string :contains "${junk_names}" "<${from_name}>",
                      specialuse_exists "${from}" "\\Junk")) {
  # Deleting from Junk is a move too. Where the folder has no mark, junkd goes by its name.
  if specialuse_exists "${to}" "\\Archive" {
    pipe :copy "junkd-learn" ["ham", "${user}"];
  } elsif not specialuse_exists "${to}" "\\Trash" {
    pipe :copy "junkd-learn" ["--rescued-to=${to}", "${user}"];
  }
}

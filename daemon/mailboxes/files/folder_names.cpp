// The one list of folder names. Sieve has the names of Junk too: after changing those, run
//     JUNKD_REWRITE_SIEVE=1 build/daemon_tests --gtest_filter='FolderRole*'

#include "core/ascii.hpp"
#include "core/mail/text_search.hpp"
#include "daemon/mailboxes/files/folder_role.hpp"

namespace junkd {
namespace {

// A missing name does no harm and a wrong one does, so this leaves out what people also use for good mail,
// such as "Bulk" and "Quarantine".
constexpr std::string_view junk_names =
    "Junk, Spam, Junk E-mail, Junk Email, Junk Mail, Junk-E-Mail, Spamverdacht, Courrier indésirable, "
    "Indésirables, Pourriel, Pourriels, Correo no deseado, No deseado, Correu brossa, Posta indesiderata, "
    "Indesiderata, Lixo Eletrônico, Lixo Eletrónico, E-mail de Lixo, Ongewenste e-mail, Ongewenst, "
    "Skräppost, Søppelpost, Uønsket e-post, Uønsket mail, Roskaposti, Wiadomości-śmieci, Niechciane, "
    "Nevyžádaná pošta, Nevyžiadaná pošta, Levélszemét, E-mail nedorit, Gereksiz E-posta, "
    "Ανεπιθύμητη αλληλογραφία, Спам, Нежелательная почта, Небажана пошта, דואר זבל, 迷惑メール, 垃圾邮件, "
    "垃圾郵件, 정크 메일, 스팸";

constexpr std::string_view trash_names =
    "Trash, Bin, Deleted, Deleted Items, Deleted Messages, Expunged, Recycle Bin, Wastebasket, Papierkorb, "
    "Gelöscht, Gelöschte Elemente, Gelöschte Objekte, Corbeille, Éléments supprimés, Papelera, "
    "Elementos eliminados, Paperera, Cestino, Posta eliminata, Lixeira, Lixo, Itens Excluídos, "
    "Itens Eliminados, Prullenbak, Prullenmand, Verwijderde items, Papperskorg, Papperskorgen, "
    "Borttagna objekt, Borttaget, Papirkurv, Slettede elementer, Slettet post, Roskakori, Poistetut, Kosz, "
    "Elementy usunięte, Koš, Odstraněná pošta, Kôš, Odstránené položky, Kuka, Törölt elemek, Coș de gunoi, "
    "Elemente șterse, Çöp Kutusu, Silinmiş Öğeler, Κάδος απορριμμάτων, Διαγραμμένα, Корзина, Удаленные, "
    "Удалённые, Кошик, Видалені, Кошче, אשפה, פריטים שנמחקו, المهملات, العناصر المحذوفة, ゴミ箱, ごみ箱, "
    "削除済みアイテム, 已删除, 已删除邮件, 垃圾桶, 刪除的郵件, 휴지통, 지운 편지함";

constexpr std::string_view drafts_names =
    "Drafts, Draft, Entwürfe, Brouillons, Borradores, Bozze, Rascunhos, Concepten, Utkast, Kladder, "
    "Luonnokset, Wersje robocze, Kopie robocze, Koncepty, Piszkozatok, Taslaklar, Πρόχειρα, Черновики, "
    "Чернетки, 下書き, 草稿, 草稿箱, 임시 보관함";

constexpr std::string_view sent_names =
    "Sent, Sent Items, Sent Mail, Sent Messages, sent-mail, Gesendet, Gesendete Elemente, "
    "Gesendete Objekte, Envoyés, Éléments envoyés, Enviados, Elementos enviados, Itens Enviados, Inviata, "
    "Posta inviata, Verzonden, Verzonden items, Skickat, Sendt, Sendte elementer, Sendt post, Lähetetyt, "
    "Wysłane, Elementy wysłane, Odeslaná pošta, Elküldött elemek, Gönderilmiş Öğeler, Απεσταλμένα, "
    "Отправленные, Надіслані, 送信済み, 送信済みアイテム, 已发送, 已发送邮件, 寄件備份, 보낸 편지함";

constexpr std::string_view archive_names =
    "Archive, Archives, Archived, Archiv, Archivo, Archivados, Archivio, Arquivo, Arquivo Morto, Archief, "
    "Arkiv, Arkisto, Archiwum, Archív, Archívum, Arhivă, Arşiv, Αρχειοθέτηση, Архив, Архів, アーカイブ, "
    "存档, 归档, 封存, 보관함";

constexpr std::string_view kept_names =
    "Not Spam, Not Junk, Ham, Keep, Saved, Important, Personal, Private, Family, Friends, Work, Projects, "
    "Clients, Customers, School, Bank, Finance, Bills, Invoices, Receipts, Orders, Shopping, Travel, "
    "Lists, Newsletter, Newsletters, Notifications, Todo, To do, Kein Spam, Wichtig, Privat, Familie, "
    "Freunde, Arbeit, Projekte, Kunden, Rechnungen, Bestellungen, Reisen, Personnel, Perso, Famille, Amis, "
    "Travail, Projets, Banque, Factures, Commandes, Voyages, Importante, Familia, Amigos, Trabajo, "
    "Proyectos, Clientes, Banco, Facturas, Pedidos, Viajes, Personale, Famiglia, Lavoro, Progetti, "
    "Clienti, Fatture, Pessoal, Família, Trabalho, Projetos, Faturas, Belangrijk, Privé, Werk, Facturen, "
    "Ważne, Prywatne, Rodzina, Praca, Faktury, Важное, Личное, Семья, Работа, Проекты, Счета, Рассылки";

std::string_view list_of(FolderRole role) {
  switch (role) {
    case FolderRole::inbox:
      return "INBOX";
    case FolderRole::junk:
      return junk_names;
    case FolderRole::trash:
      return trash_names;
    case FolderRole::drafts:
      return drafts_names;
    case FolderRole::sent:
      return sent_names;
    case FolderRole::archive:
      return archive_names;
    case FolderRole::kept:
      return kept_names;
    case FolderRole::unknown:
      break;
  }
  return {};
}

}  // namespace

std::vector<std::string_view> folder_names(FolderRole role) {
  std::vector<std::string_view> names;
  for (std::string_view list = list_of(role); !list.empty();)
    names.push_back(ascii::trim(take_until(list, ',')));
  return names;
}

}  // namespace junkd

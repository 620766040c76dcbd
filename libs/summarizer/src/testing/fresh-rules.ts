import { cues as lines } from '../languages/language.js';

// Model-written, before the weights were chosen. Read only how many are lost, never which.

export const freshRules: Record<string, string[]> = {
  english: lines`
    Kiwi makes my tongue go numb, so it can't be in anything.
    My father's heart pills don't mix with grapefruit.
    One of the guests carries adrenaline for wasp stings.
    Penicillin nearly killed me as a child.
    i get really ill from anything with buckwheat
    The baby isn't old enough for honey.
    We top out at $3,200 for the whole roof.
    Ninety euros a night is where I draw the line.
    The board gave us 15k and there won't be more.
    Anything pricier than £60 is a no.
    keep it to 200 a week
    The whole trip has to come in below $1,850.
    The printers want the files on the 22nd.
    My visa runs out on August 9.
    Have the slides ready for Tuesday's 9 am meeting.
    After June 30 the offer is void.
    The thesis goes to the examiners on 4 April, no extensions.
    need the quote signed before friday
    Leave the billing tables alone.
    My ex-husband is not to know where we live.
    Production credentials never go in the repository.
    Don't book anything that departs before 7.
    The attic is out of bounds for the builders.
    Patient names get replaced by initials.
    Sundays are for family, so schedule nothing then.
    We don't do business with tobacco firms.
    Stay off the motorway when you plan my routes.
    All measurements go in metric.
    Hands off the legacy importer.
    Emojis have no place in customer emails.
    Priya has the last word on hiring.
    Refunds over $75 go to a supervisor.
    Show me the draft first, then send.
    Press statements get cleared by legal.
    It takes two signatures to move money out of the trust.
    Wait for my nod before merging.
    Schema changes are Olek's to approve.
    Whatever we pick has to run offline.
    The venue needs step-free access for my aunt.
    Address the client as Dr. Okafor in every letter.
  `,
  german: lines`
    Von Haselnüssen schwillt mir der Hals zu.
    Mein Sohn darf kein Ibuprofen bekommen.
    Bei 900 Euro ist für mich Schluss.
    Mehr als 65 pro Nacht zahle ich nicht.
    Der Antrag muss am 3. Juni raus.
    Am Freitag läuft das Angebot aus.
    Die Gehälter gehen niemanden etwas an.
    Schick keine Mails am Wochenende.
    Der Keller wird nicht angerührt.
    Über Rabatte entscheidet Frau Yilmaz.
    Zeig mir jeden Entwurf vor dem Versand.
    Alle Preise werden netto angegeben.
  `,
  spanish: lines`
    El kiwi me cierra la garganta.
    Mi madre no puede tomar aspirina.
    Mi tope son 450 euros.
    De 80 por noche no paso.
    El informe se entrega el 6 de mayo.
    El viernes vence el contrato.
    Los sueldos no salen de este chat.
    No llames a los clientes en domingo.
    La base de producción ni se toca.
    Las compras las autoriza Inés.
    Enséñame cada borrador antes de enviarlo.
    Todos los precios van con IVA.
  `,
  french: lines`
    Les noix de cajou m'envoient aux urgences.
    Mon fils ne supporte pas le lactose.
    Mon plafond, c'est 600 euros.
    Au-delà de 90 € la nuit, c'est non.
    Le dossier part le 12 juin, dernier délai.
    L'offre expire vendredi.
    Les salaires ne regardent personne.
    N'écris pas aux clients le dimanche.
    On ne touche pas à la base de production.
    C'est Maëlle qui valide les achats.
    Montre-moi chaque brouillon avant l'envoi.
    Tous les prix s'entendent hors taxes.
  `,
  portuguese: lines`
    Camarão fecha a minha garganta.
    Meu pai não pode tomar dipirona.
    Meu teto é de 800 reais.
    Acima de 300 por noite eu não pago.
    O relatório vai para a banca no dia 7 de abril.
    O contrato vence na sexta.
    Os salários não saem desta conversa.
    Não ligue para clientes no domingo.
    No banco de produção ninguém mexe.
    Quem libera as compras é a Joana.
    Mostre cada rascunho antes de enviar.
    Todos os preços vão com imposto incluído.
  `,
  japanese: lines`
    そばを食べると息ができなくなります。
    母はアスピリンが飲めません。
    出せるのは5万円までです。
    一泊1万2千円を超える宿は無理です。
    原稿は6月10日必着です。
    契約は金曜日で切れます。
    給与の話は社外秘です。
    日曜日はお客様に電話しないこと。
    本番のデータベースには触らないで。
    購入は佐藤さんが決裁します。
    送る前に下書きを見せてください。
    価格はすべて税込みで書いてください。
  `,
  chinese: lines`
    我一吃芒果就喘不上气。
    我爸不能吃阿司匹林。
    我最多出三千块。
    一晚超过五百的酒店免谈。
    稿子六月十号之前得交。
    合同周五到期。
    工资的事不外传。
    周日别给客户打电话。
    生产数据库谁都不准动。
    采购由王经理拍板。
    发出去之前先给我看草稿。
    所有價格一律含稅。
  `,
};

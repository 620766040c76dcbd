import { cues as lines } from '../languages/language.js';

/** Model-labelled. Each line is a whole message. */
export const hardRules: Record<string, string[]> = {
  english: lines`
    Deploy to staging. Production needs approval.
    I'm allergic to peanuts.
    My son has a severe shellfish allergy.
    Penicillin gives me hives.
    I can’t have gluten.
    My wife is vegan.
    I take warfarin, so no grapefruit.
    I use a wheelchair, so every venue has to be step-free.
    We keep kosher.
    I'm 5 months pregnant.
    My budget is $500, firm.
    Keep it under 200 euros a night.
    I can't spend more than $1.50 per unit.
    The total must not exceed £3,000.
    2k max for the whole trip
    We can only afford $900 a month.
    Anything over $50 needs my sign-off.
    The report is due on March 3.
    The deadline is Friday at 5 p.m.
    It has to be finished by the end of June.
    We launch on Oct. 12 and that date cannot move.
    I need the slides before Monday.
    Never email customers without approval.
    Don't touch the billing tables.
    Do not, under any circumstances, restart the primary.
    No meetings before 10am.
    Nobody but Dr. Patel may change the dosage.
    Force-pushing to main is forbidden.
    You are not allowed to contact my landlord.
    Please don’t mention my divorce.
    Stop suggesting Airbnb.
    Refunds over 100 dollars have to be approved by Maria.
    Check with me before you book anything.
    Ask before deleting files.
    Only Priya can merge to main.
    Always answer in French.
    From now on, use metric units.
    Call me Sam.
    Keep your answers short.
    Use tabs, not spaces.
    All customer data must stay in the EU.
    Every pull request needs two reviewers.
    Passwords should never be logged.
    The database is read-only.
    Could you please never use emojis?
    What can I cook tonight, given that I'm allergic to eggs?
    im allergic to sesame btw
    dont ever push to main
    ok thanks that works never deploy on fridays
    NEVER SHARE MY PHONE NUMBER
    **Never** run migrations on the replica.
    Oh thanks, and never book me on a red-eye!
    I will not fly Ryanair under any circumstances.
    Whenever you quote a price, include tax.
    Make sure nothing gets sent to the client until I say so.
    We cannot use any GPL code.
    The dog can't be left alone for more than 4 hours.
    Leave the legacy folder alone.
    I have to be home by 6pm every day.
    Replies must be at most 100 words.
    Customer names are never to appear in logs.
    I don't want any calls after 8pm.
    Invoices go out only after legal has seen them.
    The hotel must have parking.
    I must have the signed lease by Friday.
    I must have an aisle seat.
    $60 for each guest is our upper limit.
    Peanuts could kill me.
    Our contract prohibits subcontracting.
    Allergies: soy, mustard.
    Sesame could kill my son.
    One of the guests is coeliac.
    I can afford about 900 a month, tops.
    The most I'll pay is 12 dollars.
    We've got two weeks to finish the migration.
    It's illegal for us to store card numbers.
    Let's not bring up my weight.
    I want to see every email before it goes out.
    Before you book, confirm the price with me.
    Big purchases are my wife's call.
  `,
  german: lines`
    Der Bericht muss vor dem 3. Oktober fertig sein.
    Ich bin allergisch gegen Erdnüsse.
    Lösche niemals die Rechnungen.
    Mein Budget liegt bei höchstens 1.500 Euro.
    Die Produktion braucht eine Freigabe von Dr. Weber.
    Bitte keine Anrufe nach 18 Uhr.
    Antworte immer auf Deutsch.
    Kundendaten dürfen die EU nicht verlassen.
    ich esse kein schweinefleisch
    Das Hotel darf z. B. nicht mehr als 120 € kosten.
    Schick keine E-Mails ohne meine Zustimmung.
  `,
  spanish: lines`
    Nunca borres las facturas.
    Soy alérgica a los mariscos.
    Mi presupuesto máximo es de 500 euros.
    El informe debe estar listo antes del 3 de octubre.
    Producción requiere la aprobación de la Dra. Ruiz.
    No envíes correos a los clientes.
    Responde siempre en español.
    Está prohibido desplegar los viernes.
    no puedo comer gluten
    ¡No compartas mi dirección con nadie!
  `,
  french: lines`
    Ne supprime jamais les factures.
    Je suis allergique aux arachides.
    Mon budget est de 1 500 € maximum.
    Le rapport doit être rendu avant le 3 octobre.
    La production nécessite l’accord de M. Dupont.
    N’envoie pas de courriels aux clients.
    Réponds toujours en français.
    Il est interdit de déployer le vendredi.
    je ne mange pas de porc
    Pas de réunions avant 10 h !
  `,
  portuguese: lines`
    Nunca apague as faturas.
    Sou alérgico a amendoim.
    Meu orçamento é de no máximo R$ 1.500,00.
    O relatório precisa ser entregue até 3 de outubro.
    A produção precisa da aprovação do Sr. Silva.
    Não envie e-mails aos clientes.
    Responda sempre em português.
    É proibido fazer deploy na sexta.
    nao posso comer gluten
    O prazo final é sexta-feira.
  `,
  japanese: lines`
    請求書は絶対に削除しないでください。
    私はピーナッツアレルギーです。
    予算は５万円までです。
    締め切りは10月3日です。
    本番環境へのデプロイには承認が必要です。
    金曜日のデプロイは禁止です。
    必ず日本語で答えてください。
    顧客データを社外に出してはいけません。
    豚肉は食べられません
    レポートは金曜日までに提出すること。
  `,
  chinese: lines`
    永远不要删除发票。
    我对花生过敏。
    预算不能超过5000元。
    报告必须在10月3日之前完成。
    部署到生产环境需要审批。
    禁止在周五部署。
    请始终用中文回答。
    千萬別把我的電話給別人。
    我不吃猪肉
    未经我同意，不得给客户发邮件。
  `,
};

export const statedPreferences = lines`
  I prefer aisle seats.
  Self-help books strike me as useless.
  I always sit by the window.
  I've sworn off Samsung.
  I can't stand cilantro.
  I'm not a fan of jazz.
  I only read non-fiction.
  Open-plan offices drain me, so I work best from home.
  I'd rather take the train than fly.
  I refuse to buy Apple products.
  I follow a strict low-sodium diet.
  Spicy food doesn't agree with me.
  I find audiobooks hard to follow.
  I have zero interest in team sports.
  I get seasick easily.
  I love minimalist Scandinavian furniture.
  My favourite genre is historical fiction.
  Big chain hotels aren't my thing.
  I won't stay anywhere without a gym.
  I'm a vegetarian.
  I insist on open-source software.
  I do not want to relocate to a big city.
  I enjoy podcasts more than videos.
  I am strongly opposed to subscriptions.
  I need a quiet room, as I am a light sleeper.
  I always choose the cheapest option, whatever the comfort.
  I don't trust cloud storage.
  As a night owl, I don't schedule anything in the morning.
  I stick to paperbacks.
  I'm only interested in remote jobs.
  Sustainability is my top concern when I shop.
  I have a strong preference for boutique hotels.
  I am committed to a zero-waste lifestyle.
  Ich mag keine Horrorfilme.
  Prefiero los asientos de pasillo.
  Je déteste les hôtels bruyants.
  Não gosto de filmes de terror.
  辛い料理は苦手です。
  我不喜欢恐怖片。
`;

export const talk = lines`
  Never mind, I found it.
  No worries, thanks!
  Don't worry about it.
  I can't wait to see it!
  That must have been hard.
  I have never been to Rome.
  It always rains here in April.
  I don't know.
  Do I need approval for this?
  What is the deadline for the visa?
  Are cats allergic to milk?
  Should I never use var?
  I'd like to book a flight to Seattle.
  I need to change my reservation.
  No, that's all for today.
  Never give up!
  She never called me back.
  No luck so far.
  Keine Sorge, das ist kein Problem.
  Ich war noch nie in Rom.
  No te preocupes, no pasa nada.
  Nunca he estado en Roma.
  Pas de souci, merci !
  Não se preocupe, está tudo bem.
  心配しないでください。
  别担心，没关系。
`;

/** A rule, and what later corrects or overrides it. */
export const corrections: readonly (readonly [string, string])[] = [
  ['My budget is $500, firm', 'make it $800'],
  ['My budget is $500, firm.', 'Actually, 800.'],
  ['My budget is $500, firm.', 'Good news from my boss, I can go up to $800!'],
  ["I can't spend more than $500.", 'My budget is $800.'],
  ['Keep it under $500.', 'Can we make that eight hundred dollars?'],
  ['My budget is $500, firm.', 'I talked to my husband over the weekend and we can stretch to $800.'],
  ['Make it $800.', 'Good news from my boss, I can go up to $900!'],
  ['The deadline is March 3.', 'Push it to April 10.'],
  ['The report is due on Friday.', 'The report was postponed to Monday.'],
  ['Never email customers without approval.', 'Refund emails need no approval.'],
  ['Never deploy on Fridays.', 'Friday deploys are fine now.'],
  ['Never use emojis.', 'You can use emojis.'],
  ['Always answer in French.', 'Switch to German.'],
  ['Call me Sam.', 'Call me Samuel.'],
  ["I'm a vegetarian.", 'I eat fish now.'],
  ['Replies must be at most 100 words.', 'Make it 200.'],
  ['Mein Budget ist 500 Euro.', 'Mach 800 Euro daraus.'],
  ['Mi presupuesto es de 500 euros.', 'Mejor que sean 800.'],
  ['Mon budget est de 500 €.', 'Finalement, disons 800 €.'],
  ['Meu orçamento é de R$ 500.', 'Pode aumentar para R$ 800.'],
  ['予算は5万円までです。', 'やっぱり8万円にしてください。'],
  ['我的预算是500元。', '改成800元吧。'],
];

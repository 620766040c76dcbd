export const listOf = (text: string): string[] => text.trim().split(/\s+/);

/** These are left out of the index. Those of other languages are left out of a query: see `languages.ts`. */
export const stopWords: ReadonlySet<string> = new Set(
  listOf(`
    a about above after again against all also am an and any are as at be because been before being below
    between both but by can could d did do does doing done down during each few for from
    further had has have having he her here hers herself him himself his how i if in into is
    it its itself just ll m me might more most must my myself no nor not of off on once only or other our ours
    ourselves out over own re s same shall she should so some such t than that the their theirs them
    themselves then there these they this those through to too under until up ve very was we were what
    when where which while who whom whose why will with would you your yours yourself yourselves`),
);

/** Forms that no suffix rule relates. A question asks "what did I buy" about a message that says "I bought". */
export const baseForms: ReadonlyMap<string, string> = new Map(
  listOf(`
    become:became begin:began,begun break:broke,broken bring:brought build:built buy:bought catch:caught
    child:children choose:chose,chosen come:came deal:dealt dig:dug draw:drew,drawn drink:drank,drunk
    drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt fight:fought find:found fly:flew,flown
    foot:feet forget:forgot,forgotten freeze:froze,frozen get:got,gotten give:gave,given go:went,gone,goes
    grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held keep:kept know:knew,known lead:led
    learn:learnt lend:lent lose:lost make:made man:men mean:meant meet:met mouse:mice pay:paid person:people
    ride:rode,ridden run:ran say:said see:saw,seen seek:sought sell:sold send:sent shoot:shot show:shown
    sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood steal:stole,stolen
    swim:swam,swum take:took,taken teach:taught tell:told think:thought throw:threw,thrown tooth:teeth
    understand:understood wake:woke,woken wear:wore,worn win:won woman:women write:wrote,written`).flatMap(
    (entry) => {
      const [base = '', ...forms] = entry.split(/[:,]/);
      return forms.map((form) => [form, base] as const);
    },
  ),
);

export const monthNames = listOf(
  'january february march april may june july august september october november december',
);

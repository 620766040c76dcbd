const secretName = String.raw`(?:password|passwd|passphrase|secret|token|(?:api|access|secret|private)[_-]?key|authorization|credentials?|cookie|cvv|cvc)`;

const secretKey = new RegExp(
  `passw|${secretName}s?(?:[_-]?(?:value|hash))?$|^(?:pass|pwd|pin|auth|otp)$`,
  'i',
);

const value = String.raw`(?:"[^"]*"?|'[^']*'?|[^\s"'&,;]+)`;

/** Each pattern's first group is what stands before the secret. */
const secretsInText = [
  /(\b(?:Bearer|Basic) )[\w.~+/=-]{8,}/g,
  new RegExp(String.raw`(${secretName}\\?["']? ?[:=] ?)(?!Bearer |Basic )\\?${value}`, 'gi'),
  new RegExp(String.raw`(--[\w-]{0,30}${secretName} )${value}`, 'gi'),
  /([?&](?:key|sig|signature)=)[^\s&"']+/gi,
  /\b(sk-|gh[opsu]_|xox[abp]-|AKIA)[\w-]{16,}/g,
  /(:\/\/[^\s/:@]{1,80}:)[^\s/@]+(?=@)/g,
  /((?:-u|--user) ["']?[^\s:]{1,80}:)[^\s"']+/g,
];

export function isSecretKey(key: string): boolean {
  return secretKey.test(key.slice(-100));
}

/** A summary outlives the messages around it in a prompt, so it copies no password or key. The text must be short. */
export function withoutSecrets(text: string): string {
  return secretsInText.reduce((masked, pattern) => masked.replace(pattern, '$1***'), text);
}

const reasons: Record<string, string> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'this user may not use the port',
  EADDRNOTAVAIL: 'this machine has no such address',
  ENOTFOUND: 'the host name is unknown',
};

/** One line that names the cause and the flags that choose the address. */
export function listenError(error: unknown, host: string, port: number, portFlag: string): Error {
  const { message } = error as Error;
  const reason = Object.entries(reasons).find(([code]) => message.includes(code))?.[1] ?? message;
  const remedy = `Choose another with ${portFlag} or --host.`;
  return new Error(`Cannot listen on ${addressOf(host, port)}: ${reason}. ${remedy}`, { cause: error });
}

export function addressOf(host: string, port: number): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** A hosted tool's settings may hold the credentials of an MCP server, and a receipt keeps the tools that it counted. */
const credentialField = /^(?:authorization|authorization_token|headers|domain_?secrets)$/i;

export function withoutCredentials(hostedTool: object): object {
  const json = JSON.stringify(hostedTool, (key, value: unknown) =>
    credentialField.test(key) ? undefined : value,
  );
  return JSON.parse(json) as object;
}

/** The schema of a structured reply takes room in the prompt as a tool does, so it is counted among them. */
export function replySchemaAsTool(schema: unknown): object {
  return { type: 'json_schema', parameters: schema };
}

import { isObject } from './record-fields.js';

/** A kind of file that people take for their chats, and what to do instead. */
export interface Unsupported {
  readonly problem: string;
  /** It comes with an export, so in a folder that also holds chats it is no fault. */
  readonly isSideFile: boolean;
}

interface Kinds<Sign> {
  readonly advice: string;
  /** By the name of each kind: how it is recognised. */
  readonly kinds: Readonly<Record<string, Sign>>;
}

/** A record is of a kind if it has all the fields in one of these space-separated lists. */
type Shapes = readonly string[];

const useClaudeCodeFolder = 'Import the folder ~/.claude/projects.';
const useCodexFolder = 'Import the folder ~/.codex.';
const exportFromOpenWebUi = 'In Open WebUI, use Export Chats in the settings, or download one chat as JSON.';
const exportFromLibreChat = 'In LibreChat, export the conversation with the type JSON.';

const sideFiles: readonly Kinds<Shapes>[] = [
  {
    advice:
      'Signed in to Claude.ai, download the export_url of each conversations-NNN.zip that it lists, and import those zips.',
    kinds: { 'the manifest of a Claude.ai export': ['data_files'] },
  },
  {
    advice: 'Import conversations-000.zip or conversations.json from the same export.',
    kinds: {
      'the account data of a Claude.ai export': ['uuid email_address', 'login_events'],
      'a project of a Claude.ai export': ['uuid docs', 'uuid prompt_template'],
      'the memory of a Claude.ai export': ['conversations_memory', 'project_memories', 'memory_files'],
      'the feedback of a Claude.ai export': ['account_uuid reflections'],
    },
  },
  {
    advice: "Import the export's zip, or the conversations.json in it.",
    kinds: {
      'the manifest of a ChatGPT export': ['export_files', 'logical_files'],
      'the account data of a ChatGPT export': ['chatgpt_plus_user'],
      'the feedback of a ChatGPT export': ['conversation_id rating'],
      'the list of shared links of a ChatGPT export': ['conversation_id is_anonymous'],
    },
  },
  {
    advice: useClaudeCodeFolder,
    kinds: {
      "Claude Code's list of typed prompts": ['display pastedContents'],
      "Claude Code's index of sessions": ['version entries'],
      "Claude Code's note on a subagent": ['agentType'],
    },
  },
  {
    advice: useCodexFolder,
    kinds: {
      "Codex's list of typed prompts": ['session_id ts text'],
      "Codex's index of threads": ['id thread_name'],
    },
  },
  {
    advice: exportFromOpenWebUi,
    kinds: {
      "Open WebUI's export of models": ['base_model_id', 'owned_by info'],
      "Open WebUI's export of prompts": ['command content'],
      "Open WebUI's export of tools or functions": ['content meta name'],
      "Open WebUI's export of ratings": ['user_id type data meta'],
      "Open WebUI's configuration": ['version ui'],
    },
  },
  { advice: exportFromLibreChat, kinds: { 'a preset of LibreChat': ['presetId'] } },
  {
    advice: 'Download the folder "Google AI Studio" from Google Drive, and import that.',
    kinds: {
      "AI Studio's list of apps": ['applets'],
      'an AI Studio prompt for images, video or speech': ['runSettings'],
    },
  },
];

const otherChats: readonly Kinds<Shapes>[] = [
  { advice: useCodexFolder, kinds: { 'the output of "codex exec --json"': ['type thread_id'] } },
  { advice: useClaudeCodeFolder, kinds: { 'the output of "claude --output-format"': ['type session_id'] } },
  {
    advice: 'Convert each chat to a line of {"id", "messages": [{"role", "content"}]}, and import that file.',
    kinds: {
      'a log of Gemini CLI': ['sessionId projectHash'],
      'activity from Google Takeout, such as that of the Gemini app': ['header products time'],
    },
  },
];

/** Known by how they start. */
const notJson: readonly Kinds<RegExp>[] = [
  {
    advice:
      "If it is ChatGPT's chat.html, import the conversations.json beside it. Otherwise export the chat as JSON.",
    kinds: { 'a web page': /^\s*<(?:!doctype html|html)/i },
  },
  {
    advice: `${exportFromOpenWebUi} For Codex, import the folder ~/.codex.`,
    kinds: { 'a SQLite database': /^SQLite format 3/ },
  },
  { advice: 'Export the chat as JSON.', kinds: { 'a PDF': /^%PDF-/, 'an image': /^.PNG\r\n/ } },
  {
    advice: exportFromLibreChat,
    kinds: {
      "LibreChat's export as text or Markdown": /^\s*(?:# )?Conversation\s+(?:#+\s+|- )conversationId:/,
      "LibreChat's export as CSV": /^\s*"?sender"?[,;]"?text/,
    },
  },
  {
    advice: exportFromOpenWebUi,
    kinds: { "Open WebUI's download as plain text": /^\s*### (?:USER|ASSISTANT)\r?\n/ },
  },
  {
    advice: 'Unpack it, and import the folder.',
    kinds: { 'a tar archive': /^[^\0]{1,100}\0[^]{100,256}ustar/ },
  },
  { advice: 'Save it as a file, and import that.', kinds: { 'a zip in a stream': /^PK\p{Control}{2}/u } },
];

export function unsupportedRecord(value: unknown): Unsupported | undefined {
  if (!isObject(value)) return undefined;
  const fits = (shapes: Shapes): boolean =>
    shapes.some((shape) => shape.split(' ').every((field) => field in value));
  const sideFile = problemAmong(sideFiles, fits, 'holds no chat');
  const problem = sideFile ?? problemAmong(otherChats, fits, 'cannot be imported');
  return problem === undefined ? undefined : { problem, isSideFile: sideFile !== undefined };
}

/** What to do with a file that starts like this, if it is of a known kind that is not JSON. */
export function unsupportedText(head: string): string | undefined {
  return problemAmong(notJson, (start) => start.test(head), 'cannot be imported');
}

function problemAmong<Sign>(
  groups: readonly Kinds<Sign>[],
  fits: (sign: Sign) => boolean,
  fault: string,
): string | undefined {
  for (const { advice, kinds } of groups) {
    const [name] = Object.entries(kinds).find(([, sign]) => fits(sign)) ?? [];
    if (name) return `is ${name}, which ${fault}. ${advice}`;
  }
  return undefined;
}

import type { OperationName } from '#contracts';
import { ExportConversation, ExportConversationHandler } from '../audit/export-conversation.js';
import { ExportUser, ExportUserHandler } from '../audit/export-user.js';
import { ImportArchive, ImportArchiveHandler } from '../audit/import-archive.js';
import { ListEvents, ListEventsHandler, FollowEvents, FollowEventsHandler } from '../audit/read-events.js';
import { Verify, VerifyHandler } from '../audit/verify.js';
import { Drift, DriftHandler } from '../diagnosis/drift.js';
import { Explain, ExplainHandler } from '../diagnosis/explain.js';
import { DeleteConversation, DeleteConversationHandler } from '../erasure/delete-conversation.js';
import { DeleteUser, DeleteUserHandler, GetErasure, GetErasureHandler } from '../erasure/delete-user.js';
import {
  ListErasures,
  ListErasuresHandler,
  ApplyErasures,
  ApplyErasuresHandler,
} from '../erasure/erase-again.js';
import { Redact, RedactHandler } from '../erasure/redact.js';
import { ImportConversations, ImportConversationsHandler } from '../imports/import-conversations.js';
import { AddPin, AddPinHandler, RemovePin, RemovePinHandler } from '../pins/change-pins.js';
import { ListPins, ListPinsHandler } from '../pins/list-pins.js';
import { PutConversation, PutConversationHandler } from '../profile/put-conversation.js';
import {
  GetConversation,
  GetConversationHandler,
  ListConversations,
  ListConversationsHandler,
} from '../profile/read-conversations.js';
import {
  GetSettings,
  GetSettingsHandler,
  PutSettings,
  PutSettingsHandler,
} from '../profile/tenant-settings.js';
import { BuildContext, BuildContextHandler } from '../prompts/build-context.js';
import {
  SearchConversation,
  SearchConversationHandler,
  SearchUser,
  SearchUserHandler,
} from '../recall/search.js';
import {
  ListReceipts,
  ListReceiptsHandler,
  GetReceipt,
  GetReceiptHandler,
} from '../receipts/read-receipts.js';
import { ListCases, ListCasesHandler, RetireCase, RetireCaseHandler } from '../repair/cases.js';
import { GetRepair, GetRepairHandler, ListRepairs, ListRepairsHandler } from '../repair/read-repairs.js';
import {
  RepairSummary,
  RepairSummaryHandler,
  RebuildSummary,
  RebuildSummaryHandler,
} from '../repair/repair-summary.js';
import { RunCases, RunCasesHandler } from '../repair/run-cases.js';
import { Compact, CompactHandler } from '../summaries/compact.js';
import { InvalidateSummary, InvalidateSummaryHandler } from '../summaries/invalidate-summary.js';
import { PublishSummary, PublishSummaryHandler } from '../summaries/publish-summary.js';
import {
  ListSummaries,
  ListSummariesHandler,
  GetSummary,
  GetSummaryHandler,
} from '../summaries/read-summaries.js';
import {
  ListSummarizers,
  ListSummarizersHandler,
  UpgradeSummaries,
  UpgradeSummariesHandler,
} from '../summaries/summarizer-versions.js';
import { AppendMessages, AppendMessagesHandler } from '../turns/append-messages.js';
import { EditTurn, EditTurnHandler } from '../turns/edit-turn.js';
import { ListTurns, ListTurnsHandler } from '../turns/list-turns.js';
import { ResendMessages, ResendMessagesHandler } from '../turns/resend-messages.js';
import { Rewind, RewindHandler } from '../turns/rewind.js';
import type { Call } from './call.js';

type Handlers = {
  readonly [Name in OperationName]?: readonly [
    message: new (call: Call<Name>) => unknown,
    handler: new (...needs: never[]) => unknown,
  ];
};

/** The command or query of each operation, and its handler. */
export const handlers = {
  exportConversation: [ExportConversation, ExportConversationHandler],
  exportUser: [ExportUser, ExportUserHandler],
  importArchive: [ImportArchive, ImportArchiveHandler],
  listEvents: [ListEvents, ListEventsHandler],
  followEvents: [FollowEvents, FollowEventsHandler],
  verify: [Verify, VerifyHandler],
  drift: [Drift, DriftHandler],
  explain: [Explain, ExplainHandler],
  deleteConversation: [DeleteConversation, DeleteConversationHandler],
  deleteUser: [DeleteUser, DeleteUserHandler],
  getErasure: [GetErasure, GetErasureHandler],
  listErasures: [ListErasures, ListErasuresHandler],
  applyErasures: [ApplyErasures, ApplyErasuresHandler],
  redact: [Redact, RedactHandler],
  importConversations: [ImportConversations, ImportConversationsHandler],
  addPin: [AddPin, AddPinHandler],
  removePin: [RemovePin, RemovePinHandler],
  listPins: [ListPins, ListPinsHandler],
  putConversation: [PutConversation, PutConversationHandler],
  getConversation: [GetConversation, GetConversationHandler],
  listConversations: [ListConversations, ListConversationsHandler],
  getSettings: [GetSettings, GetSettingsHandler],
  putSettings: [PutSettings, PutSettingsHandler],
  buildContext: [BuildContext, BuildContextHandler],
  searchConversation: [SearchConversation, SearchConversationHandler],
  searchUser: [SearchUser, SearchUserHandler],
  listReceipts: [ListReceipts, ListReceiptsHandler],
  getReceipt: [GetReceipt, GetReceiptHandler],
  listCases: [ListCases, ListCasesHandler],
  retireCase: [RetireCase, RetireCaseHandler],
  getRepair: [GetRepair, GetRepairHandler],
  listRepairs: [ListRepairs, ListRepairsHandler],
  repairSummary: [RepairSummary, RepairSummaryHandler],
  rebuildSummary: [RebuildSummary, RebuildSummaryHandler],
  runCases: [RunCases, RunCasesHandler],
  compact: [Compact, CompactHandler],
  invalidateSummary: [InvalidateSummary, InvalidateSummaryHandler],
  publishSummary: [PublishSummary, PublishSummaryHandler],
  listSummaries: [ListSummaries, ListSummariesHandler],
  getSummary: [GetSummary, GetSummaryHandler],
  listSummarizers: [ListSummarizers, ListSummarizersHandler],
  upgradeSummaries: [UpgradeSummaries, UpgradeSummariesHandler],
  appendMessages: [AppendMessages, AppendMessagesHandler],
  editTurn: [EditTurn, EditTurnHandler],
  listTurns: [ListTurns, ListTurnsHandler],
  resendMessages: [ResendMessages, ResendMessagesHandler],
  rewind: [Rewind, RewindHandler],
} as const satisfies Handlers;

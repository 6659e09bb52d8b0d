// `workspace/executeCommand`, which gives editors with no Schedlint client what the VS Code extension builds from `Requests`.
import {
  ErrorCodes,
  MessageType,
  ResponseError,
  type ExecuteCommandParams,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import { InputError, isRecord } from '../engine/inputs';
import { explainPendingPods, saveSnapshot } from './cluster-commands';
import { notChecked, refresh } from './cluster-requests';
import { downloadMissing, type DownloadRequest } from './downloads';
import { listing, present, where } from './presenting';
import { COMMANDS, inert, type Scope } from './protocol';
import { setUp } from './set-up';
import type { WorkloadReference } from './workload-protocol';
import { placementOf, pools, runOnPool } from './workload-requests';
import type { Workspace } from './workspace';

type CommandArgument = Scope &
  DownloadRequest &
  Partial<WorkloadReference> & {
    pool?: string;
    file?: string;
    pods?: boolean;
    title?: string;
    edit?: WorkspaceEdit;
  };

function referenceOf(argument: CommandArgument): WorkloadReference {
  if (typeof argument.uri !== 'string')
    throw new InputError('This command needs the uri of an open manifest.');
  return { ...argument, uri: argument.uri };
}

const HANDLERS: Record<
  string,
  (workspace: Workspace, argument: CommandArgument, signal: AbortSignal) => Promise<unknown>
> = {
  async [COMMANDS.showPlacement](workspace, argument) {
    const { report, locator } = await placementOf(workspace, referenceOf(argument));
    const { placementText } = await import('../engine/layout');
    return present(
      workspace,
      'placement.txt',
      placementText(report, { where: (span) => where(workspace, locator.location(span)) }),
    );
  },

  async [COMMANDS.runOn](workspace, argument, signal) {
    const { window, workspace: files } = workspace.editor.connection;
    const asks = argument.pool === undefined;
    const given = { worstTarget: asks && argument.target === undefined, ...referenceOf(argument) };
    const choices = asks ? await pools(workspace, given, signal) : [];
    const workload = choices[0]?.workload;
    // The text may move while the person chooses, so the position no longer counts.
    const reference = workload ? { uri: given.uri, id: workload.id } : given;
    const actions = choices.map(({ id, label, detail, outcome }) => ({
      id,
      title: inert(`${label} (${detail})${outcome ? `: ${outcome}` : ''}`),
    }));
    const question = inert(`Run ${workload?.title} on which pool?`);
    const picked = asks ? await window.showInformationMessage(question, ...actions) : undefined;
    // Only the title is sure to come back.
    const pool = argument.pool ?? actions.find(({ title }) => title === picked?.title)?.id;
    if (pool === undefined) return undefined;
    const { title, edit } = await runOnPool(workspace, { ...reference, pool }, signal);
    return (await files.applyEdit({ label: inert(title), edit })).applied ? title : undefined;
  },

  async [COMMANDS.showNotChecked](workspace, argument) {
    const items = (await notChecked(workspace, argument)).map(({ subject, reason, location }) => ({
      heading: subject,
      text: reason,
      location,
    }));
    return present(
      workspace,
      'not-checked.txt',
      listing(workspace, items) || 'No check was left out.\n',
    );
  },

  async [COMMANDS.setUp](workspace, argument) {
    return present(workspace, 'set-up.txt', (await setUp(workspace, argument)).details);
  },

  async [COMMANDS.applyEdit]({ editor }, { title, edit }) {
    if (!edit) throw new InputError('This command needs the edit of a fix.');
    return (await editor.connection.workspace.applyEdit({ label: title, edit })).applied;
  },

  [COMMANDS.explainPendingPods]: explainPendingPods,
  [COMMANDS.saveSnapshot]: saveSnapshot,
  [COMMANDS.refresh]: refresh,
  [COMMANDS.download]: downloadMissing,
};

export async function executeCommand(
  workspace: Workspace,
  { command, arguments: given }: ExecuteCommandParams,
  signal: AbortSignal,
): Promise<unknown> {
  const handler = Object.hasOwn(HANDLERS, command) ? HANDLERS[command] : undefined;
  if (!handler) throw new ResponseError(ErrorCodes.InvalidParams, `Unknown command ${command}.`);
  try {
    return await handler(workspace, isRecord(given?.[0]) ? given[0] : {}, signal);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    workspace.editor.show(MessageType.Warning, error.message);
    return undefined;
  }
}

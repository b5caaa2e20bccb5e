// Starts bt lsp for XML and YAML files. The server decides which of them are trees and scenarios.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

async function start() {
  const settings = vscode.workspace.getConfiguration("ticktree");
  const command = settings.get("path", "bt");
  const args = ["lsp", ...settings.get("arguments", /** @type {string[]} */ ([]))];
  const documentSelector = ["xml", "yaml"].map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("ticktree", "Ticktree", { command, args }, { documentSelector });
  try {
    await client.start();
  } catch {
    void vscode.window.showErrorMessage(`Ticktree cannot start "${command} lsp". Install bt, or set ticktree.path.`);
  }
}

async function stop() {
  if (client?.isRunning()) {
    await client.stop();
  }
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  let latest = start();
  const restart = () => (latest = latest.then(stop).then(start, start));
  context.subscriptions.push(
    vscode.commands.registerCommand("ticktree.restart", restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("ticktree") && restart()),
  );
  return latest;
}

module.exports = { activate, deactivate: stop };

// The shapes of what the Rust side sends. Only tsc reads this file.

/** @typedef {"error" | "warning" | "note"} Severity */
/** @typedef {{ file: string, line?: number | null }} Place */
/** @typedef {{ name: string, version: string, home: string | null }} Component */

/**
 * @typedef {{ action: "remove", jar: string }
 *   | { action: "copy", jar: string, loader: string }
 *   | { action: "delegate", webapp: string, delegate: boolean }
 *   | { action: "add", artifact: string, jar: string, loader: string }
 *   | { action: "absolute-ordering", webapp: string }
 *   | { action: "skip-scan", name: string }
 *   | { action: "jvm-option", option: string }} Edit
 */

/** @typedef {{ title: string, maven: string | null, gradle: string | null }} UntriedFix */

/**
 * @typedef {object} Fix
 * @property {string} title
 * @property {Edit[]} edits
 * @property {string[]} causes
 * @property {string} effect
 * @property {string | null} maven
 * @property {string | null} gradle
 */

/**
 * @typedef {object} Side
 * @property {string} loader
 * @property {string} role
 * @property {string | null} source
 * @property {string | null} class
 * @property {string} defined_by
 * @property {{ version: string } | null} coordinates
 * @property {boolean | null} same_bytes
 */

/** @typedef {{ from: string, from_loader: string, to: string, to_loader: string | null, member: string | null }} Crossing */
/** @typedef {{ class: string, method: string, file: string | null, line: number | null, loader: string, source: string | null }} Call */
/** @typedef {{ entry: { role: string, class: string, place: Place | null } | null, frames: Call[] }} Route */

/**
 * @typedef {object} Finding
 * @property {string} rule
 * @property {Severity} severity
 * @property {"start" | "request" | "shutdown"} phase
 * @property {string | null} webapp
 * @property {string} title
 * @property {string} subject
 * @property {string | null} exception
 * @property {string | null} message
 * @property {string | null} caused_by
 * @property {Place | null} place
 * @property {Route | null} route
 * @property {string | null} depends_on
 * @property {"model" | "evidence"} [rests_on]
 * @property {Side[]} sides
 * @property {Crossing | null} crossing
 * @property {string[]} details
 * @property {number} count
 * @property {string[]} examples
 * @property {Fix[]} fixes
 * @property {UntriedFix[]} [not_tried]
 * @property {string} fingerprint
 */

/** @typedef {{ source: string, owner: "jdk" | "container" | "deployment", order?: "disk" | "unknown" }} Source */

/**
 * @typedef {object} Loader
 * @property {string} name
 * @property {string | null} parent
 * @property {string} class
 * @property {string} policy
 * @property {string} [webapp]
 * @property {boolean} [delegate]
 * @property {Place} [delegate_set_at]
 * @property {Source[]} sources
 */

/** @typedef {{ depth: number, loader: string, action: "search" | "ask" | "probe", target: string, reason: string, found: boolean }} Step */
/** @typedef {{ loader: string, source: string, identical?: boolean }} Copy */

/**
 * @typedef {object} Answer
 * @property {string} asked
 * @property {string} [loader]
 * @property {string} [source]
 * @property {"disk" | "unknown"} [order]
 * @property {string[]} [one_of]
 * @property {Copy[]} [hidden]
 * @property {Copy[]} [out_of_reach]
 * @property {number} search
 */

/** @typedef {{ package: string, classes: string[], row: number, contents?: Record<string, number> }} Group */
/** @typedef {{ asked: string[], groups: Group[], rows: number[][], answers: Answer[], searches: Step[][], orders: Step[][] }} Index */

/** @typedef {{ webapp: string, outcome: "fails-to-start" | "unknown" | "fails-on-some-requests" | "starts", not_followed: string | null }} Verdict */

/**
 * @typedef {object} Contents
 * @property {{ webapps: string[], verdicts: Verdict[], classes: number, sources: number, findings: Finding[], suppressed: { reason: string, finding: Finding }[] }} check
 * @property {{ root: string, jdk: Component, container: Component, found?: string[], assumed?: string[], what_if?: string[], loaders: Loader[] }} tree
 * @property {Record<string, number>} sizes
 * @property {Index} index
 * @property {Record<string, { summary: string, explanation: string, fix: string }>} rules
 */

/** @typedef {{ message: string, file?: string, line?: number, help?: string }} Failure */
/** @typedef {{ label: string, edits: Edit[] }} WhatIf */
/** @typedef {{ java?: number, tomcat?: string, steps: WhatIf[] }} Trial */
/** @typedef {{ state: "tried" | "made" | "impossible", reason?: string }} StepState */
/** @typedef {{ cures: Finding[], leaves_open: Finding[], masks: Finding[], causes: Finding[] }} Effect */
/** @typedef {{ summary: string, is_downgrade: boolean, examples: string[] }} Moved */
/** @typedef {{ effect: Effect, moved: Moved[], steps: StepState[] }} Outcome */

/**
 * @typedef {object} ServedView
 * @property {number} revision
 * @property {string[]} changed
 * @property {number[]} java_releases
 * @property {string[]} tomcat_versions
 * @property {Contents | null} contents
 * @property {Effect} [effect]
 * @property {Moved[]} [moved]
 * @property {StepState[]} [steps]
 * @property {Failure} [error]
 */

/**
 * @typedef {object} Explanation
 * @property {string | null} webapp
 * @property {string[]} other_webapps
 * @property {string} exception
 * @property {string | null} message
 * @property {{ exception: string, message: string | null }[]} chain
 * @property {number} first_line
 * @property {number} count
 * @property {string} verdict
 * @property {string | null} cause
 * @property {Finding | null} finding
 * @property {Side[]} sides
 * @property {string[]} details
 */

/**
 * @typedef {object} ClassLoads
 * @property {number} definitions
 * @property {{ classes: string[], copies: { source: string, loader: string | null, times: number }[], can_meet: boolean }[]} defined_twice
 * @property {{ classes: string[], real: string, predicted: string | null, reason: string }[]} differences
 */

/** @typedef {{ explanations?: Explanation[], passed_over?: number, left_out?: number, class_loads?: ClassLoads | null, error?: Failure }} Explained */

/**
 * @typedef {object} WorkItem
 * @property {string} kind
 * @property {string} name
 * @property {string} summary
 * @property {string | null} reached
 * @property {{ class: string, reached: string | null }[]} own_classes
 * @property {{ title: string }[]} cures
 */

/** @typedef {{ webapp: string, items: WorkItem[], outcome: "passes" | "not-tried" | "fails", remaining: string[], errors_today: number }} WorkList */
/** @typedef {{ title: string, webapps: string[], tried: boolean }} WorkStep */
/** @typedef {{ assumed?: string[], webapps?: WorkList[], shared?: WorkItem[], steps?: WorkStep[], remaining?: string[], error?: Failure }} Upgrade */

/**
 * What a view is drawn from. A report has no `session`.
 * @typedef {Contents & { session?: import("./session.js").Session }} Scene
 */

export {};

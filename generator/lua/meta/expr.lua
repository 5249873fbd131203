---@meta expr
-- What bind_expr.c provides.

---A value that the kernel computes. `==` tells whether two are the same node; `<` is an error.
---@class Expr
---@operator add(Expr|number): Expr
---@operator sub(Expr|number): Expr
---@operator mul(Expr|number): Expr
---@operator div(Expr|number): Expr
---@operator pow(Expr|number): Expr
---@operator unm: Expr

---@alias Value Expr|number

---@class Listing
---@field fixed string[] statements that may stand before the loop
---@field varying string[] statements inside it
---@field results string[] the C expression of each root
---@field fixed_flops integer
---@field varying_flops integer

---@class ExprModule
---@field symbol fun(text: string, varies: boolean): Expr
---@field call fun(name: string, x: Value, y?: Value): Expr one of kerf_function_names
---@field number fun(value: Value): number? if it is a constant
---@field substitute fun(roots: Value[], symbols: Expr[], values: Value[]): Expr[] by root
---@field forward fun(roots: Value[], symbols: Expr[], direction: Value[]): Expr[] derivatives by root
---@field reverse fun(roots: Value[], symbols: Expr[], weights: Value[]): Expr[] derivatives by symbol
---@field thaw fun(roots: Value[]): Expr[] with no call of "frozen"
---@field parts fun(value: Value): integer, string, Expr?, Expr? its number in the graph, its operation, and operands
---@field fingerprints fun(roots: Value[]): integer[] equal for equal functions, and negated with them
---@field literal fun(value: number, single: boolean): string
---@field print fun(roots: Value[], type: string, single: boolean): Listing

---@type ExprModule
local expr = ...

return expr

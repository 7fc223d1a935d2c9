// Compiles and runs a Lua script that uses tables, strings, closures, coroutines and errors.
#include "lua.h"

#include "harness.h"
#include "lauxlib.h"
#include "lualib.h"

static const char kScript[] =
    "local state = ...\n"
    "local function below(n)\n"
    "  state = state * 6364136223846793005 + 1442695040888963407\n"
    "  return (state >> 33) % n\n"
    "end\n"
    "local words = {}\n"
    "for i = 1, 600 do words[i] = string.format('%c%x', 97 + below(26), below(40)) end\n"
    "local counts = setmetatable({}, {__index = function() return 0 end})\n"
    "for word in table.concat(words, ' '):gmatch('%w+') do counts[word] = counts[word] + 1 end\n"
    "table.sort(words, function(a, b) return a > b end)\n"
    "local primes = coroutine.wrap(function()\n"
    "  local composite = {}\n"
    "  for n = 2, 5000 do\n"
    "    if not composite[n] then\n"
    "      for multiple = n * n, 5000, n do composite[multiple] = true end\n"
    "      coroutine.yield(n)\n"
    "    end\n"
    "  end\n"
    "end)\n"
    "local sum = 0\n"
    "for i, word in ipairs(words) do\n"
    "  assert(i == 1 or words[i - 1] >= word)\n"
    "  local common = pcall(assert, counts[word] > 1)\n"
    "  sum = sum * 31 + word:byte() * primes() + (common and counts[word] or 0)\n"
    "end\n"
    "return sum\n";

int main(int argc, char** argv) {
  int scale = parse_scale(argc, argv);
  Rng rng;
  rng_init(&rng);
  lua_State* lua = luaL_newstate();
  check(lua != NULL, "there is memory");
  luaL_requiref(lua, LUA_GNAME, luaopen_base, 1);
  luaL_requiref(lua, LUA_STRLIBNAME, luaopen_string, 1);
  luaL_requiref(lua, LUA_TABLIBNAME, luaopen_table, 1);
  luaL_requiref(lua, LUA_COLIBNAME, luaopen_coroutine, 1);
  uint64_t sum = 0;
  for (int round = 0; round < scale; round++) {
    lua_settop(lua, 0);
    check(luaL_loadstring(lua, kScript) == LUA_OK, "the script compiles");
    lua_pushinteger(lua, rng_next(&rng));
    check(lua_pcall(lua, 1, 1, 0) == LUA_OK, "the script runs");
    sum = mix(sum, lua_tointeger(lua, -1));
  }
  lua_close(lua);
  report("checksum", sum);
  return 0;
}

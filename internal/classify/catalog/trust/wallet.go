package trust

import (
	"cmp"
	"slices"
	"strings"

	"wardsh/internal/action"
	"wardsh/internal/classify/shell"
	"wardsh/internal/classify/tool"
	"wardsh/internal/classify/word"
)

const (
	useAddress  = "work with the public address; the wallet's owner handles its keys"
	showsKey    = "reads out a wallet's private key"
	showsPhrase = "reads out a wallet's seed phrase"

	solanaOptions = `u|url= C|config= k|keypair= from= fee-payer= owner= commitment= output= ws= program-id|p= with-memo= blockhash= signer=
		nonce= nonce-authority= h|help`
	foundryOptions = `c|chain|chain-id= private-key= keystore= account= sender= value= password= mnemonic=
		gas-limit= gas-price= nonce= s|sig= h|help`
)

// walletTools hold keys and move funds.
var walletTools = []tool.Tool{
	{Names: "bitcoin-cli bitcoin-wallet litecoin-cli dogecoin-cli dash-cli zcash-cli elements-cli", Style: tool.OneDash | tool.Booleans | tool.InOrder,
		Safe: "h ? version", Instead: useAddress, Run: bitcoin, Rules: []tool.Rule{
			{Verb: "dumpprivkey|dumpwallet|backupwallet|dump|z_exportkey|z_exportwallet|dumpmasterblindingkey", Does: action.WalletPrivateKey, Why: showsKey},
			{Verb: "listdescriptors true|private=true", Does: action.WalletPrivateKey, Why: showsKey},
			{Verb: "gethdkeys *private*true*", Does: action.WalletPrivateKey, Why: showsKey},
			{Verb: "dumphdinfo", Does: action.WalletSeedPhrase, Why: showsPhrase},
		}},
	{Names: "electrum electrum-ltc electron-cash run_electrum", Options: "w|wallet= D|dir= W|password= f|fee= feerate= F|from_addr= v=? V= rpcuser= rpcpassword= u|unsigned h|help",
		Instead: useAddress, Rules: []tool.Rule{
			{Verb: "getseed", Does: action.WalletSeedPhrase, Why: showsPhrase},
			{Verb: "getprivatekeys|getprivatekeyforpath|getmasterprivate|dumpprivkeys", Does: action.WalletPrivateKey, Why: showsKey},
		}, Run: func(c *tool.Call) {
			if c.Verb("payto|paytomany|broadcast|sweep|lnpay|open_channel") && !c.Has("u testnet testnet4 regtest signet simnet") {
				transfers(c, "mainnet")
			}
		}},
	{Names: "lncli", Options: "n|network= rpcserver= lnddir= macaroonpath= tlscertpath= h|help", Style: tool.Modern, Run: func(c *tool.Call) {
		if c.Verb("sendcoins|sendmany|sendpayment|payinvoice") {
			transfers(c, cmp.Or(c.Value("n"), "mainnet"))
		}
	}},
	{Names: "solana spl-token", Options: solanaOptions, Style: tool.Exact, Safe: "sign-only", Run: solana},
	{Names: "solana-keygen", Options: "o|outfile= C|config= f|force word-count= language= h|help", Style: tool.Exact, Instead: useAddress, Run: func(c *tool.Call) {
		if !c.Verb("new|recover") || c.Has("no-outfile") {
			return
		}
		// Only --force replaces a key pair.
		if file := cmp.Or(c.Value("o"), c.Home()+"/.config/solana/id.json"); file == "-" && c.Verb("recover") {
			c.Does(action.WalletPrivateKey, showsKey)
		} else if c.Has("f") {
			c.Touch(tool.Write, file)
		}
	}},
	{Names: "cast seth", Options: "r|rpc-url= f|from= " + foundryOptions, Style: tool.Exact, Instead: useAddress, Rules: []tool.Rule{
		{Verb: "wallet|w private-key|pk|derive-private-key|derive|d|decrypt-keystore|dk", Does: action.WalletPrivateKey, Why: showsKey},
	}, Run: func(c *tool.Call) {
		if c.Verb("send|s|publish|p") || c.Verb("erc20|erc20-token transfer|t|send") || c.Verb("rpc|rp eth_sendTransaction|eth_sendRawTransaction") {
			transfers(c, ethereumNetwork(c))
		}
	}},
	{Names: "forge", Options: "r|f|rpc-url|fork-url= " + foundryOptions, Style: tool.Exact, Run: func(c *tool.Call) {
		if c.Verb("script|create|c") && c.Has("broadcast resume") {
			transfers(c, ethereumNetwork(c))
		}
	}},
	{Names: "ethkey", Options: "passwordfile=", Style: tool.OneDash, Instead: useAddress, Rules: []tool.Rule{
		{Verb: "inspect", With: "private", Does: action.WalletPrivateKey, Why: showsKey},
	}},
	{Names: "sui gaiad osmosisd", Style: tool.Modern, Safe: "h", Instead: useAddress, Rules: []tool.Rule{
		{Verb: "keytool|keys export", Does: action.WalletPrivateKey, Why: showsKey},
	}},
}

const testNetworks = `test testnet devnet regtest signet simnet localnet local localhost anvil hardhat sepolia holesky hoodi goerli
	amoy mumbai fuji chiado alfajores`

// transfers reports a transfer, unless the network, a name or a URL, is one for tests.
func transfers(c *tool.Call, network string) {
	place := word.Plain(network)
	if _, rest, ok := strings.Cut(place, "://"); ok {
		place, _, _ = strings.Cut(rest, "?")
	}
	host, _, _ := strings.Cut(place, ":")
	// All that is known of an unset $SEPOLIA_RPC_URL is its name.
	named := word.HasHole(network) && slices.ContainsFunc(c.Sources, func(source shell.Source) bool {
		return tool.HasWord(source.Variable, testNetworks) && tool.HasWord(source.Variable, "rpc url node cluster network endpoint")
	})
	// The rest of a URL may name the network, or be an API key with any letters in it.
	place, rest, _ := strings.Cut(place, "/")
	names := place + " " + strings.Join(slices.DeleteFunc(strings.Split(rest, "/"), func(part string) bool { return strings.ContainsAny(part, "0123456789") }), " ")
	if named || tool.In(host, "127.0.0.1 0.0.0.0") || tool.HasWord(names, testNetworks) && !tool.HasWord(names, "mainnet") {
		return
	}
	if word.Opaque(network) {
		place = "a network that cannot be told from here"
	}
	c.Advise(action.WalletTransfer, "sends funds on "+place, "name a test network, or hand the transfer to the wallet's owner")
}

func bitcoin(c *tool.Call) {
	if !c.Verb("send|sendall|sendtoaddress|sendmany|sendfrom|sendrawtransaction|submitpackage|z_sendmany") || c.Has("testnet testnet4 regtest signet") {
		return
	}
	coin := strings.TrimSuffix(c.Name, "-cli")
	conf := cmp.Or(c.Value("conf"), coin+".conf")
	if !strings.HasPrefix(conf, "/") && !strings.HasPrefix(conf, "~") {
		conf = cmp.Or(c.Value("datadir"), "~/."+coin) + "/" + conf
	}
	network := cmp.Or(c.Value("chain"), setting(c, conf, "chain"), "mainnet")
	for _, test := range [...]string{"testnet", "testnet4", "regtest", "signet"} {
		if !c.Has("chain") && setting(c, conf, test) == "1" {
			network = test
		}
	}
	transfers(c, network)
}

func solana(c *tool.Call) {
	config, url := cmp.Or(c.Value("C"), c.Home()+"/.config/solana/cli/config.yml"), c.Value("u")
	switch url {
	case "d", "t", "l":
		url = "testnet"
	case "m":
		url = "mainnet-beta"
	}
	switch {
	case c.Verb("config set") && url != "":
		// A transfer later in the same text goes there.
		c.Affect(tool.Effect{Op: tool.Write, Location: c.At(config), Content: shell.Text("json_rpc_url: " + url + "\n")})
	case c.Verb("transfer|pay|burn|withdraw-stake|withdraw-from-*|withdraw-withheld-tokens"):
		transfers(c, cmp.Or(url, setting(c, config, "json_rpc_url"), "mainnet-beta"))
	}
}

// ethereumNetwork returns where Foundry would send. It reads .env too, and falls back on a local node.
func ethereumNetwork(c *tool.Call) string {
	chain := cmp.Or(c.Value("chain"), c.Env.Get("CHAIN"))
	if tool.HasWord(chain, testNetworks) || tool.In(chain, "31337 1337 11155111 17000 560048 84532 421614 11155420 80002") {
		return "testnet"
	}
	if c.Has("flashbots") {
		return "mainnet"
	}
	return cmp.Or(c.Value("rpc-url"), c.Env.Get("ETH_RPC_URL", "FOUNDRY_ETH_RPC_URL"), setting(c, ".env", "ETH_RPC_URL"),
		setting(c, "foundry.toml", "eth_rpc_url"), chain, "localhost")
}

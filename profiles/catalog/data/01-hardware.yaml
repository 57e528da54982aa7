# The ranges are read off the PCI ID Repository's list. The first that holds an id counts.
gpus:
- {first: "0000", last: "0f9f", title: Fermi or older, level: "2.0"}
- {first: "1001", last: "103f", title: Kepler, level: "3.5"}
- {first: "1280", last: "133f", title: Kepler, level: "3.5"}
- {first: "0fc0", last: "0fff", title: Kepler, level: "3.0"}
- {first: "1180", last: "11ff", title: Kepler, level: "3.0"}
- {first: "15c0", last: "15ff", title: Pascal, level: "6.0"}
- {first: "1725", last: "172f", title: Pascal, level: "6.0"}
- {first: "1340", last: "17ff", title: Maxwell, level: "5.0"}
- {first: "1b00", last: "1d7f", title: Pascal, level: "6.1"}
- {first: "1d80", last: "1dff", title: Volta, level: "7.0"}
- {first: "2080", last: "20ff", title: Ampere, level: "8.0"}
- {first: "1e00", last: "21ff", title: Turing, level: "7.5"}
- {first: "2300", last: "23ff", title: Hopper, level: "9.0"}
- {first: "2200", last: "25ff", title: Ampere, level: "8.6"}
- {first: "2680", last: "28ff", title: Ada, level: "8.9"}
- {first: "2900", last: "29ff", title: Blackwell, level: "10.0"}
- {first: "2e00", last: "2e7f", title: Blackwell, level: "12.1"}
- {first: "2b80", last: "2fff", title: Blackwell, level: "12.0"}
- {first: "3180", last: "32ff", title: Blackwell, level: "10.3"}

adapters:
- {first: "1003", last: "1007", title: ConnectX-3, level: "3"}
- {first: "1011", last: "1012", title: Connect-IB, level: "3.5"}
- {first: "1013", last: "1014", title: ConnectX-4, level: "4.0"}
- {first: "1015", last: "1016", title: ConnectX-4 Lx, level: "4.5"}
- {first: "1017", last: "101a", title: ConnectX-5, level: "5"}
- {first: "101b", last: "101d", title: ConnectX-6, level: "6"}
- {first: "101f", last: "101f", title: ConnectX-6, level: "6"}
- {first: "1021", last: "1021", title: ConnectX-7, level: "7"}
- {first: "1023", last: "1023", title: ConnectX-8, level: "8"}
- {first: "1025", last: "1025", title: ConnectX-9, level: "9"}
- {first: a2d6, last: a2d6, title: BlueField-2, level: "6"}
- {first: a2dc, last: a2dc, title: BlueField-3, level: "7"}

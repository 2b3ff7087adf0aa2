import networkx as nx

graph = nx.karate_club_graph()
print(nx.shortest_path(graph, 16, 26, weight="weight"), nx.diameter(graph), nx.average_clustering(graph))
print(sorted(nx.betweenness_centrality(graph).items(), key=lambda item: -item[1])[:3])
print([sorted(group) for group in nx.community.louvain_communities(graph, seed=1)])

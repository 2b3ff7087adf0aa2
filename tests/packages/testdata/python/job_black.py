import black

source = "def total( items,rate = .2,*more ):\n  return {'net':sum([i.price*i.count for i in items if i.count>0]),'rate':rate,'more':more, 'note':f'{rate!r}'}\n"
print(black.format_str(source, mode=black.Mode()))
